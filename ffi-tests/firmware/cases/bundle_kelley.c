/* Fits by Kelley's method. */
#include "fit.h"

void run(void) { solve_fit(TYPED(bundle_init_kelley), CUTPLANE_OPTIMAL); }

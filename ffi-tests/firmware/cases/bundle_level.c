/* Fits by the level method. */
#include "fit.h"

void run(void) { solve_fit(TYPED(bundle_init_level), CUTPLANE_OPTIMAL); }

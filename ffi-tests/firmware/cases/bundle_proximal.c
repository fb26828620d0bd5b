/* Fits by the proximal method. */
#include "fit.h"

void run(void) { solve_fit(TYPED(bundle_init_proximal), CUTPLANE_CONVERGED); }

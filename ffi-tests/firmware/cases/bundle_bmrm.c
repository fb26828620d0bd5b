/* Fits by BMRM. */
#include "fit.h"

void run(void) { solve_fit(TYPED(bundle_init_bmrm), CUTPLANE_OPTIMAL); }

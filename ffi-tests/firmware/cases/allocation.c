/* Shares six demands among eight thrusters, for ten ticks in which the demands grow out of reach. */
#include "case.h"

enum { AXES = 6, THRUSTERS = 8, TICKS = 10 };

WORKSPACE(CUTPLANE_ALLOCATION_BYTES(AXES, THRUSTERS, real));
static real effect[AXES * THRUSTERS], demands[AXES], thrust[THRUSTERS];

void run(void) {
    const real lower = -1, upper = 1, row_weight = 900;
    for (size_t i = 0; i < COUNT(effect); i++) effect[i] = (real)random_below(1000) / 500 - 1;
    const cutplane_allocation_spec spec = {sizeof spec, AXES, THRUSTERS};
    const TYPED(allocation_problem) problem = {
        sizeof problem, ALL(effect), {&row_weight, 1}, {NULL, 0}, {NULL, 0}, {&lower, 1}, {&upper, 1},
    };
    TYPED(allocation) *allocation;
    CALL(TYPED(allocation_init)(&allocation, &spec, MEMORY, &error));

    for (int tick = 0; tick < TICKS; tick++) {
        for (int axis = 0; axis < AXES; axis++) demands[axis] += (real)random_below(1000) / 4000 * (axis % 2 ? -1 : 1);
        SOLVE(TYPED(allocation_solve)(allocation, &problem, ALL(demands), &budget, ALL(thrust), &report, &error));
        record_report(CUTPLANE_OPTIMAL, 1e-3 * (1 + tick * tick));
        RECORD_NEAR(thrust, 1e-4);
    }
    CHECK(report.bound > 2 * THRUSTERS);
}

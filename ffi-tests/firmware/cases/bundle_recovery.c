/* Recovers the LP's solution of set covering, whose rows are scaled by up to 100. Column j covers rows j and j + 1
 * of an odd ring, so that every share is a half. */
#include "case.h"

enum { ROWS = 9, CAPACITY = 16 };

WORKSPACE(CUTPLANE_BUNDLE_PAYLOAD_BYTES(ROWS, CAPACITY, ROWS, real));
static real costs[ROWS], factors[ROWS], lower[ROWS], upper[ROWS], shares[ROWS], residual[ROWS];

static int32_t evaluate(void *context, const real *prices, size_t rows, real *value, real *reply) {
    (void)context;
    *value = 0;
    for (size_t row = 0; row < rows; row++) *value -= factors[row] * prices[row], reply[row] = -factors[row];
    for (size_t column = 0; column < rows; column++) {
        size_t next = (column + 1) % rows;
        real profit = factors[column] * prices[column] + factors[next] * prices[next] - costs[column];
        if (profit <= 0) continue;
        *value += profit, reply[rows + column] = 1;
        reply[column] += factors[column], reply[next] += factors[next];
    }
    return CUTPLANE_REPLY_VALUE;
}

void run(void) {
    for (int row = 0; row < ROWS; row++) {
        costs[row] = (real)(100 + random_below(20));
        factors[row] = (real)(1 + 99 * row * row / 64), upper[row] = INFINITY;
    }
    TYPED(bundle_spec) spec = CUTPLANE_BUNDLE_SPEC_INIT;
    spec.dimension = spec.payload = ROWS;
    spec.capacity = CAPACITY;
    spec.domain = CUTPLANE_DOMAIN_BOX;
    spec.lower = lower;
    spec.upper = upper;
    TYPED(oracle) oracle = CUTPLANE_ORACLE_INIT;
    oracle.evaluate = evaluate;
    TYPED(bundle) *bundle;
    CALL(TYPED(bundle_init_proximal)(&bundle, &spec, MEMORY, &error));
    SOLVE(TYPED(bundle_solve)(bundle, &oracle, &budget, NULL, 0, &report, &error));
    CALL(TYPED(bundle_recover)(bundle, ALL(shares), ALL(residual), &error));
    record_report(CUTPLANE_CONVERGED, sizeof(real) == 4 ? 1 : 1e-3);
    for (int column = 0; column < ROWS; column++) CHECK(shares[column] > (real)0.499 && shares[column] < (real)0.501);
}

/* Allocations: answers, statuses, warm starts and refusals. */
#include <math.h>

#include "check.h"

#ifdef IN_DOUBLE
typedef double real;
#define TYPED(name) cutplane_##name##_f64
#else
typedef float real;
#define TYPED(name) cutplane_##name##_f32
#endif

/* Three thrusters in a line give a force and a torque. */
static const real coefficients[] = {1, 1, 1, -1, 0, 1}, zero = 0, one = 1;
static uint8_t memory[1 + CUTPLANE_ALLOCATION_BYTES(2, 3, real)];
static TYPED(allocation) *allocation;
static TYPED(allocation_problem) problem = CUTPLANE_ALLOCATION_PROBLEM_INIT;
static cutplane_budget budget = CUTPLANE_BUDGET_INIT;
static cutplane_report report = CUTPLANE_REPORT_INIT;
static real x[3];

static int32_t solve(real force, real torque) {
    const real demands[] = {force, torque};
    return TYPED(allocation_solve)(allocation, &problem, demands, 2, &budget, x, 3, &report, &error);
}

static int is_near(double found, double expected) { return fabs(found - expected) < 1e-5; }
static int answer_is(double a, double b, double c) { return is_near(x[0], a) && is_near(x[1], b) && is_near(x[2], c); }

static void set_up(void) {
    cutplane_allocation_spec spec = CUTPLANE_ALLOCATION_SPEC_INIT;
    size_t bytes;
    spec.rows = 17, spec.entries = 3;
    REFUSED(TYPED(allocation_bytes)(&spec, &bytes, &error), CUTPLANE_ERROR_SIZE, "rows");
    spec.rows = 2;
    OK(TYPED(allocation_bytes)(&spec, &bytes, &error));
    REFUSED(TYPED(allocation_init)(&allocation, &spec, memory, bytes - 1, &error), CUTPLANE_ERROR_MEMORY, "small");
    CHECK(error.needed == bytes && bytes < sizeof memory);
    OK(TYPED(allocation_init)(&allocation, &spec, memory + 1, bytes, &error));
    problem.coefficients = coefficients, problem.coefficients_length = 6;
}

static void answers(void) {
    real achieved[2];
    OK(solve(6, 2));
    CHECK(report.status == CUTPLANE_OPTIMAL && answer_is(1, 2, 3) && report.bound <= 14 && report.gap < 1e-5);

    problem.lower = (TYPED(values)){&zero, 1}, problem.upper = (TYPED(values)){&one, 1};
    OK(solve(2, 0.75));
    CHECK(report.status == CUTPLANE_OPTIMAL && answer_is(0.25, 0.75, 1));
    OK(solve(2, 0.875));
    CHECK(report.iterations == 1 && answer_is(0.125, 0.875, 1));

    OK(solve(3, 1));
    OK(TYPED(allocation_achieved)(allocation, achieved, 2, &error));
    CHECK(report.status == CUTPLANE_INFEASIBLE && answer_is(0.5, 1, 1));
    CHECK(is_near(achieved[0], 2.5) && is_near(achieved[1], 0.5));

    const real row_weights[] = {1000, INFINITY};
    problem.row_weights = (TYPED(values)){row_weights, 2};
    OK(solve(3, 1));
    CHECK(report.status == CUTPLANE_OPTIMAL && answer_is(0, 1, 1) && report.bound <= 1002 && 1002 <= report.objective);
    problem.row_weights = (TYPED(values)){NULL, 0};

    OK(TYPED(allocation_reset)(allocation, &error));
    budget.iterations = 1;
    OK(solve(2, 0.75));
    CHECK(report.status == CUTPLANE_LIMIT && report.objective == INFINITY && report.bound <= 1.625);
    OK(solve(2, 0.75));
    CHECK(report.status == CUTPLANE_OPTIMAL && answer_is(0.25, 0.75, 1));
}

static void refusals(void) {
    const real weights[] = {1, 1, 0};
    REFUSED(solve(1, NAN), CUTPLANE_ERROR_NAN, "demand");
    CHECK(error.index == 1);
    problem.weights = (TYPED(values)){weights, 3};
    REFUSED(solve(1, 0), CUTPLANE_ERROR_ARGUMENT, "weight");
    CHECK(error.index == 2);
    problem.weights.length = 2;
    REFUSED(solve(1, 0), CUTPLANE_ERROR_BUFFER, "weight");
    problem.weights.data = NULL;
    REFUSED(solve(1, 0), CUTPLANE_ERROR_POINTER, "weights");
    problem.struct_size--;
    REFUSED(solve(1, 0), CUTPLANE_ERROR_ARGUMENT, "struct_size");
    REFUSED(TYPED(allocation_achieved)(allocation, x, 3, &error), CUTPLANE_ERROR_BUFFER, "row");
    REFUSED(TYPED(allocation_reset)(NULL, &error), CUTPLANE_ERROR_POINTER, "allocation");
    CHECK(answer_is(0.25, 0.75, 1));
}

int main(void) {
    set_up();
    answers();
    refusals();
    return 0;
}

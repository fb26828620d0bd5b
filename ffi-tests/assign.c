/* Assignments through the C interface: each layout, each optional output, and refusals. */
#include <math.h>

#include "check.h"

#ifdef IN_DOUBLE
typedef double real;
#define TYPED(name) cutplane_assign_##name##_f64
#else
typedef float real;
#define TYPED(name) cutplane_assign_##name##_f32
#endif

#define ALL(array) array, COUNT(array)

enum { ROWS = 2, COLUMNS = 3, K = 20 };

static uint8_t memory[CUTPLANE_ASSIGN_BEST_BYTES(ROWS, COLUMNS, K, real) +
                      CUTPLANE_ASSIGN_PROBABILITIES_BYTES(ROWS, COLUMNS, 4, 2, real)];
static cutplane_report report = CUTPLANE_REPORT_INIT;
static cutplane_assign_outcome outcome = CUTPLANE_ASSIGN_OUTCOME_INIT;
static int32_t assignments[K * ROWS];
static double objectives[K];
static real pairs[8];
static size_t found;

static const real packed[] = {1, 1.125, INFINITY, 1.125, 1, INFINITY}, miss = 5, births[] = {0, 0, 0.5};

static TYPED(problem) problem_with(const real *costs, size_t length) {
    TYPED(problem) problem = CUTPLANE_ASSIGN_PROBLEM_INIT;
    problem.rows = ROWS, problem.columns = COLUMNS;
    problem.costs = costs, problem.costs_length = length;
    problem.misses.data = &miss, problem.misses.length = 1;
    problem.births.data = births, problem.births.length = COLUMNS;
    return problem;
}

/* `first` is the place of the cost of row 0 and column 0. */
static void has_the_known_answers(TYPED(problem) problem, size_t first) {
    double duals[ROWS + COLUMNS];
    OK(TYPED(solve)(&problem, ALL(assignments), ALL(duals), ALL(memory), &report, &error));
    CHECK(report.status == CUTPLANE_OPTIMAL && report.objective == 2.5 && report.bound == 2.5);
    CHECK(assignments[0] == 0 && assignments[1] == 1 && duals[0] + duals[1] + duals[2] + duals[3] + duals[4] == 2.5);

    const double expected[] = {2.5, 2.75, 6.5, 6.5, 6.625, 6.625, 10.5};
    OK(TYPED(best)(&problem, ALL(assignments), ALL(objectives), ALL(memory), &found, &error));
    CHECK(found == COUNT(expected) && !memcmp(objectives, expected, sizeof expected));
    CHECK(assignments[2] == 1 && assignments[12] == CUTPLANE_MISS && assignments[13] == CUTPLANE_MISS);

    double total = 0;
    for (size_t i = 0; i < COUNT(expected); i++) total += exp(-expected[i]);
    real unpaired[ROWS + COLUMNS];
    uint8_t exact[ROWS] = {7, 7};
    OK(TYPED(probabilities)(&problem, ALL(pairs), ALL(unpaired), ALL(exact), NULL, ALL(memory), &outcome, &error));
    CHECK(outcome.status == CUTPLANE_OPTIMAL && exact[0] == 1 && exact[1] == 1 && unpaired[4] == 1);
    CHECK(fabs(pairs[first] - (exp(-2.5) + exp(-6.5)) / total) < 1e-6);

    cutplane_assign_options options = CUTPLANE_ASSIGN_OPTIONS_INIT;
    options.exact = 1;
    OK(TYPED(probabilities)(&problem, ALL(pairs), NULL, 0, ALL(exact), &options, ALL(memory), &outcome, &error));
    CHECK(outcome.status == CUTPLANE_CONVERGED && outcome.iterations > 1 && exact[0] == 0 && pairs[first] > 0.5);
}

static void every_layout(void) {
    has_the_known_answers(problem_with(ALL(packed)), 0);

    const real padded[] = {1, 1.125, INFINITY, NAN, 1.125, 1, INFINITY}, listed[] = {1.125, 1, 1.125, 1};
    TYPED(problem) strided = problem_with(ALL(padded)), sparse = problem_with(ALL(listed));
    strided.row_stride = 4;
    has_the_known_answers(strided, 0);

    const uint32_t starts[] = {0, 2, 4}, indices[] = {1, 0, 0, 1};
    sparse.starts = starts, sparse.indices = indices;
    has_the_known_answers(sparse, 1);
}

static void an_empty_frame_needs_no_arrays(void) {
    TYPED(problem) problem = CUTPLANE_ASSIGN_PROBLEM_INIT;
    OK(TYPED(solve)(&problem, NULL, 0, NULL, 0, ALL(memory), &report, &error));
    CHECK(report.status == CUTPLANE_OPTIMAL && report.objective == 0);
    OK(TYPED(best)(&problem, NULL, 0, ALL(objectives), ALL(memory), &found, &error));
    CHECK(found == 1);
    OK(TYPED(probabilities)(&problem, NULL, 0, NULL, 0, NULL, 0, NULL, ALL(memory), &outcome, &error));
}

static void refusals(void) {
    const real bad[] = {1, 2, 3, 4, NAN, 6};
    TYPED(problem) problem = problem_with(ALL(bad));
    REFUSED(TYPED(solve)(&problem, ALL(assignments), NULL, 0, ALL(memory), &report, &error), CUTPLANE_ERROR_NAN, "cost");
    CHECK(error.index == 4);

    problem = problem_with(ALL(packed));
    size_t needed;
    OK(TYPED(bytes)(ROWS, COLUMNS, &needed, &error));
    OK(TYPED(solve)(&problem, ALL(assignments), NULL, 0, memory + 1, needed, &report, &error));
    REFUSED(TYPED(solve)(&problem, ALL(assignments), NULL, 0, memory, needed - 1, &report, &error), CUTPLANE_ERROR_MEMORY, "small");
    CHECK(error.needed == needed);
    REFUSED(TYPED(solve)(NULL, ALL(assignments), NULL, 0, ALL(memory), &report, &error), CUTPLANE_ERROR_POINTER, "problem");
    REFUSED(TYPED(solve)(&problem, ALL(assignments), NULL, 5, ALL(memory), &report, &error), CUTPLANE_ERROR_POINTER, "duals");
    REFUSED(TYPED(best)(&problem, ALL(assignments), objectives, 0, ALL(memory), &found, &error), CUTPLANE_ERROR_SIZE, "k must");
    REFUSED(TYPED(best)(&problem, ALL(assignments), ALL(objectives), ALL(memory), NULL, &error), CUTPLANE_ERROR_POINTER, "count");

    const uint32_t indices[6] = {0};
    problem.indices = indices;
    REFUSED(TYPED(solve)(&problem, ALL(assignments), NULL, 0, ALL(memory), &report, &error), CUTPLANE_ERROR_POINTER, "starts");
}

int main(void) {
    every_layout();
    an_empty_frame_needs_no_arrays();
    refusals();
    return 0;
}

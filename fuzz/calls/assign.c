/* Assignments, their ranking and their probabilities, against brute force. */
#include "oracle.h"

enum { MOST = 10 };

static size_t rows, columns;
static double costs[MOST][MOST], misses[MOST], births[MOST];

static Sum cost_of(const int32_t *assignment) {
    Sum sum = ZERO;
    bool is_taken[MOST] = {0};
    for (size_t row = 0; row < rows; row++) {
        int32_t column = assignment[row];
        CHECK(column >= CUTPLANE_MISS && column < (int32_t)columns);
        if (column >= 0 && is_taken[column]) return FORBIDDEN;
        if (column >= 0) is_taken[column] = true;
        sum = plus(sum, 1, column < 0 ? misses[row] : costs[row][column]);
    }
    for (size_t column = 0; column < columns; column++) sum = plus(sum, 1, is_taken[column] ? 0 : births[column]);
    return sum;
}

/* The cheapest of all, and how many have a finite cost. */
static Sum brute_force(size_t *count) {
    int32_t assignment[MOST];
    Sum best = FORBIDDEN;
    for (size_t row = 0; row < rows; row++) assignment[row] = CUTPLANE_MISS;
    for (size_t row = 0;; row = 0) {
        Sum sum = cost_of(assignment);
        best = cheaper(best, sum), *count += !is_forbidden(sum);
        while (row < rows && ++assignment[row] == (int32_t)columns) assignment[row++] = CUTPLANE_MISS;
        if (row == rows) return best;
    }
}

static API(values) any_values(size_t count) {
    size_t length = about(ONE_OF(size_t, 1, count, 0));
    return (API(values)){length ? NUMBERS(REAL, length) : NULL, length};
}

static API(assign_problem) any_problem(void) {
    API(assign_problem) problem = CUTPLANE_ASSIGN_PROBLEM_INIT;
    problem.columns = columns = ONE_OF(size_t, 2, 3, 4, 1, 0, 8, 10);
    problem.rows = rows = (2 + pick(6)) % (columns < 8 ? 6 : 4);
    problem.misses = any_values(rows), problem.births = any_values(columns);
    if (pick(2)) {
        uint32_t *starts = ARRAY(uint32_t, rows + 1);
        for (size_t row = 0; row <= rows; row++) starts[row] = about(row ? starts[row - 1] + pick(columns + 1) : 0);
        problem.costs_length = about(starts[rows] % 256);
        uint32_t *indices = ARRAY(uint32_t, problem.costs_length);
        for (size_t place = 0; place < problem.costs_length; place++) indices[place] = wild(columns ? place % columns : 0);
        problem.starts = starts, problem.indices = indices;
    } else {
        problem.row_stride = pick(2) ? about(columns + 1) : 0;
        problem.costs_length = about(rows * (problem.row_stride ? problem.row_stride % 256 : columns));
    }
    problem.costs = NUMBERS(REAL, problem.costs_length);
    return problem;
}

static void fill(double *out, size_t count, API(values) values, double otherwise) {
    for (size_t i = 0; i < count; i++) out[i] = values.length ? values.data[values.length == 1 ? 0 : i] : otherwise;
}

/* Only for a problem that has been accepted. */
static void unpack(const API(assign_problem) *problem) {
    const bool is_bare = !problem->misses.length && !problem->births.length;
    fill(misses, rows, problem->misses, is_bare && rows <= columns ? INFINITY : 0);
    fill(births, columns, problem->births, is_bare && columns <= rows ? INFINITY : 0);
    for (size_t row = 0, stride = problem->row_stride ? problem->row_stride : columns; row < rows; row++) {
        for (size_t column = 0; column < columns; column++)
            costs[row][column] = problem->starts ? INFINITY : problem->costs[row * stride + column];
        for (size_t place = problem->starts ? problem->starts[row] : 0; problem->starts && place < problem->starts[row + 1]; place++)
            costs[row][problem->indices[place]] = problem->costs[place];
    }
}

static void rank(const API(assign_problem) *problem, size_t count) {
    size_t k = ONE_OF(size_t, 3, 1, 0, 40), bytes, found;
    if (!ACCEPTS(API(assign_best_bytes)(rows, columns, k, &bytes, &error))) return;
    int32_t *assignments = ARRAY(int32_t, k * rows);
    double *objectives = ARRAY(double, k);
    CHECK(ACCEPTS(API(assign_best)(problem, assignments, k * rows, objectives, k, workspace(bytes, pick(64)), bytes, &found, &error)));
    CHECK(found == (count < k ? count : k));
    for (size_t i = 0; i < found; i++) {
        CHECK(lower(cost_of(assignments + i * rows)) <= objectives[i] && objectives[i] < INFINITY);
        for (size_t j = 0; j < i; j++)
            CHECK(objectives[j] <= objectives[i] && memcmp(assignments + i * rows, assignments + j * rows, rows * sizeof(int32_t)));
    }
}

static void weigh(const API(assign_problem) *problem, size_t count) {
    cutplane_assign_options options = CUTPLANE_ASSIGN_OPTIONS_INIT;
    cutplane_assign_outcome outcome = CUTPLANE_ASSIGN_OUTCOME_INIT;
    options.exact = wild(pick(6)), options.iterations = pick(40);
    size_t length = problem->costs_length, bytes;
    if (!ACCEPTS(API(assign_probabilities_bytes)(rows, columns, length, &options, &bytes, &error))) return;
    REAL *pairs = memset(ARRAY(REAL, length), 0, length * sizeof(REAL)), *unpaired = ARRAY(REAL, rows + columns);
    CHECK(ACCEPTS(API(assign_probabilities)(problem, pairs, length, unpaired, rows + columns, ARRAY(uint8_t, rows), rows, &options,
                                            workspace(bytes, pick(64)), bytes, &outcome, &error)));
    CHECK((outcome.status == CUTPLANE_INFEASIBLE) == (count == 0));
    if (count == 0 || outcome.status == CUTPLANE_STALLED) return;
    double paired = 0, missed = 0, born = 0;
    for (size_t i = 0; i < length; i++) CHECK(pairs[i] >= 0 && pairs[i] <= 1), paired += pairs[i];
    for (size_t i = 0; i < rows + columns; i++) CHECK(unpaired[i] >= 0), *(i < rows ? &missed : &born) += unpaired[i];
    CHECK(fabs(paired + missed - rows) < 1e-4);
    CHECK(outcome.status != CUTPLANE_OPTIMAL || fabs(paired + born - columns) < 1e-4);
}

void TYPED(assign_calls)(void) {
    const API(assign_problem) problem = any_problem();
    cutplane_report report = CUTPLANE_REPORT_INIT;
    size_t bytes, count = 0;
    CHECK(ACCEPTS(API(assign_bytes)(rows, columns, &bytes, &error)));
    int32_t *assignment = ARRAY(int32_t, rows);
    double *duals = ARRAY(double, rows + columns);
    if (!ACCEPTS(API(assign_solve)(&problem, assignment, rows, duals, rows + columns, workspace(bytes, pick(64)), bytes, &report, &error)))
        return;
    unpack(&problem);
    const Sum best = brute_force(&count);
    CHECK((report.status == CUTPLANE_INFEASIBLE) == (count == 0));
    check_report(&report, NULL, USUAL_GAP, count ? cost_of(assignment) : FORBIDDEN, best);
    for (size_t row = 0; count && row < rows; row++)
        for (size_t column = 0; column < columns; column++) CHECK(duals[row] + duals[rows + column] <= costs[row][column]);
    rank(&problem, count);
    weigh(&problem, count);
}

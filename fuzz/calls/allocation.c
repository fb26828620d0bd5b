/* Sequences of allocations. Each report is held against the answer, and against other points of the box. */
#include "oracle.h"

#define TINY (IS_SINGLE ? FLT_MIN : DBL_MIN)

static size_t rows, entries;
static API(allocation_problem) problem;
static REAL *demands;

static API(values) any_values(size_t count, REAL sign, REAL least) {
    size_t length = about(ONE_OF(size_t, count, 0, 1, count));
    REAL *values = NUMBERS(REAL, length);
    for (size_t index = 0, is_tamed = sign && !rarely(); is_tamed && index < length; index++)
        values[index] = sign * (values[index] ? fabs(values[index]) : least);
    return (API(values)){length ? values : NULL, length};
}

static long double value_at(API(values) values, size_t index, long double otherwise) {
    return values.length ? values.data[values.length == 1 ? 0 : index] : otherwise;
}

static REAL clamp(size_t index, long double value) {
    return fminl(fmaxl(value, value_at(problem.lower, index, -INFINITY)), value_at(problem.upper, index, INFINITY));
}

static Sum row_value(size_t row, const REAL *x, Sum sum) {
    for (size_t index = 0; index < entries; index++) sum = plus(sum, problem.coefficients[row * entries + index], x[index]);
    return sum;
}

static Sum residual(size_t row, const REAL *x) { return row_value(row, x, plus(ZERO, -1, demands[row])); }

static long double tolerance(size_t row, long double size) {
    return 35 * EPSILON * (size + fabs(demands[row])) + entries * TINY;
}

/* The cost of a point, rounded down if `side` is -1 and up if it is 1. Rounded up, a hard row must be exact.
 * A soft row's demand moves that way by the tolerance for terms of this `size`. */
static long double cost(const REAL *x, int side, long double size) {
    long double total = 0;
    for (size_t index = 0; index < entries; index++) {
        long double offset = x[index] - value_at(problem.targets, index, 0);
        total += value_at(problem.weights, index, 1) * offset * offset;
    }
    for (size_t row = 0; row < rows; row++) {
        Sum sum = residual(row, x);
        long double miss = fabsl(sum.value) + side * 2 * sum.error, weight = value_at(problem.row_weights, row, INFINITY);
        if (size > 0 && isfinite(weight)) miss += side * tolerance(row, size + sum.size);
        if (miss > 0 && (side > 0 || isfinite(weight))) total += weight * miss * miss;
    }
    return total * (1 + side * 64 * LDBL_EPSILON);
}

static void solve(API(allocation) **twins) {
    REAL *answer = NUMBERS(REAL, entries), *other = ARRAY(REAL, entries), *planted = ARRAY(REAL, entries);
    for (size_t index = 0; index < entries; index++) planted[index] = ONE_OF(REAL, 0, 1, -1, 0.5);
    demands = NUMBERS(REAL, rows);
    for (size_t row = 0, is_planted = pick(2); is_planted && row < rows; row++)
        demands[row] = row_value(row, planted, ZERO).value;

    cutplane_budget budget = short_budget();
    cutplane_report report = CUTPLANE_REPORT_INIT, twin = CUTPLANE_REPORT_INIT;
    rewind_stop();
    if (!ACCEPTS(API(allocation_solve)(twins[0], &problem, demands, rows, &budget, answer, entries, &report, &error))) return;
    rewind_stop();
    CHECK(!API(allocation_solve)(twins[1], &problem, demands, rows, &budget, other, entries, &twin, &error));
    check_same_report(&report, &twin);

    for (size_t index = 0; index < entries; index++) {
        CHECK(isfinite(answer[index]) && answer[index] == clamp(index, answer[index]));
        planted[index] = clamp(index, planted[index]);
    }
    CHECK(report.bound <= report.objective && cost(answer, -1, 0) <= report.objective);
    CHECK(report.bound <= cost(answer, 1, 0) && report.bound <= cost(planted, 1, 0));

    long double size = TINY;
    for (size_t row = 0; row < rows; row++) size = fmaxl(size, row_value(row, answer, ZERO).size);
    for (size_t row = 0; row < rows && isfinite(report.objective); row++)
        if (value_at(problem.row_weights, row, INFINITY) == INFINITY)
            CHECK(fabsl(residual(row, answer).value) <= tolerance(row, size));
    if (report.status != CUTPLANE_OPTIMAL) return;
    CHECK(isfinite(report.objective));
    if (budget.gap >= 0 || budget.absolute_gap >= 0) return;
    for (size_t index = 0; index < entries; index++) {
        other[index] = planted[index];
        CHECK(cost(answer, -1, size) <= (1 + 2 * USUAL_GAP) * cost(other, 1, size) + 1e3 * TINY);
        other[index] = answer[index];
    }
    CHECK(cost(answer, -1, size) <= (1 + 2 * USUAL_GAP) * cost(planted, 1, size) + 1e3 * TINY);
}

void TYPED(allocation_calls)(void) {
    cutplane_allocation_spec spec = CUTPLANE_ALLOCATION_SPEC_INIT;
    spec.rows = rows = wild(ONE_OF(size_t, 2, 1, 3, 6, 8, 16));
    spec.entries = entries = wild(ONE_OF(size_t, 3, 1, 2, 4, 8, 9, 20, 60));
    size_t bytes;
    if (!ACCEPTS(API(allocation_bytes)(&spec, &bytes, &error)) || entries > 100) return;
    API(allocation) *twins[2];
    for (size_t index = 0; index < 2; index++)
        CHECK(!API(allocation_init)(&twins[index], &spec, workspace(bytes, pick(64)), bytes, &error));

    for (int round = 0; round < 6 && has_input(); round++) {
        if (round == 0 || pick(2)) {
            bool is_bulk = begin_bulk();
            problem = (API(allocation_problem))CUTPLANE_ALLOCATION_PROBLEM_INIT;
            problem.coefficients = NUMBERS(REAL, rows * entries), problem.coefficients_length = rows * entries;
            problem.row_weights = any_values(rows, 1, INFINITY), problem.weights = any_values(entries, 1, 1);
            problem.targets = any_values(entries, 0, 0);
            problem.lower = any_values(entries, -1, 0), problem.upper = any_values(entries, 1, 1);
            end_bulk(is_bulk);
        }
        if (rarely()) BOTH(twins, API(allocation_reset)(it, &error));
        solve(twins);
    }
}

/* Projections, against their conditions of optimality. */
#include "oracle.h"

#define TINY (IS_SINGLE ? FLT_MIN : DBL_MIN)

static cutplane_project_options options;
static cutplane_project_outcome outcome;

static API(values) any_values(size_t count, REAL sign, REAL least) {
    size_t length = about(ONE_OF(size_t, 0, count, 1, count));
    REAL *values = NUMBERS(REAL, length);
    for (size_t index = 0, is_tamed = sign && pick(4) < 3; is_tamed && index < length; index++)
        values[index] = sign * (values[index] ? fabs(values[index]) : least);
    return (API(values)){length ? values : NULL, length};
}

static long double value_at(API(values) values, size_t index, long double otherwise) {
    return values.length ? values.data[values.length == 1 ? 0 : index] : otherwise;
}

static void check_near(long double found, long double expected, long double size) {
    CHECK(found == expected || fabsl(found - expected) <= 64 * EPSILON * size + TINY);
}

static void project_box(size_t count, const REAL *targets) {
    API(project_problem) problem = {sizeof problem, {NULL, 0}, {NULL, 0}, {NULL, 0}, {NULL, 0}, 0, 0};
    problem.weights = any_values(count, 1, 1), problem.coefficients = any_values(count, 0, 0);
    problem.lower = any_values(count, -1, 0), problem.upper = any_values(count, 1, 0);
    problem.low = number(), problem.high = pick(2) ? number() : problem.low;
    REAL *answer = memcpy(ARRAY(REAL, count), targets, count * sizeof *targets);
    uint8_t *active = ARRAY(uint8_t, count);
    if (!ACCEPTS(API(project_box)(&problem, pick(2) ? answer : targets, answer, active, count, &options, &outcome, &error))) {
        CHECK(!memcmp(answer, targets, count * sizeof *targets));
        return;
    }
    long double sum = 0, size = 0, spread = TINY, ends[2] = {0, 0};
    NOTE("%s, multiplier %.17g:", cutplane_status_name(outcome.status), outcome.multiplier);
    for (size_t index = 0; index < count; index++) {
        long double low = value_at(problem.lower, index, -INFINITY), high = value_at(problem.upper, index, INFINITY);
        long double coefficient = value_at(problem.coefficients, index, 1), x = answer[index];
        NOTE(" %.17g", answer[index]);
        CHECK(low <= x && x <= high && active[index] == (x == low) + 2 * (x == high));
        if (coefficient == 0) continue;
        long double step = outcome.multiplier * coefficient / value_at(problem.weights, index, 1);
        /* The coefficient over the weight may underflow. */
        long double terms = fabsl(step) + fabs(targets[index]) + fabsl(outcome.multiplier) * TINY;
        if (outcome.status == CUTPLANE_OPTIMAL && isfinite(step))
            check_near(x, fminl(fmaxl(targets[index] + step, low), high), terms);
        sum += coefficient * x, size += fabsl(coefficient * x), spread += (1 + fabsl(coefficient)) * TINY;
        ends[coefficient < 0] += coefficient * low, ends[coefficient > 0] += coefficient * high;
    }
    long double slack = 20 * EPSILON * size + spread, margin = 64 * LDBL_EPSILON * size;
    if (outcome.status == CUTPLANE_INFEASIBLE) CHECK(ends[1] - margin < problem.low || ends[0] + margin > problem.high);
    if (outcome.status != CUTPLANE_OPTIMAL) return;
    CHECK(problem.low - slack <= sum && sum <= problem.high + slack);
    CHECK((outcome.multiplier <= 0 || sum <= problem.low + slack) && (outcome.multiplier >= 0 || sum >= problem.high - slack));
}

static void project_by_threshold(size_t count, const REAL *targets) {
    enum { SIMPLEX, BALL, TRIM } kind = pick(3);
    __typeof__(API(project_simplex)) *calls[] = {API(project_simplex), API(project_l1_ball), API(project_trim)};
    REAL *answer = memcpy(ARRAY(REAL, count), targets, count * sizeof *targets), total = number();
    if (!ACCEPTS(calls[kind](answer, count, total, &options, &outcome, &error))) {
        CHECK(!memcmp(answer, targets, count * sizeof *targets));
        return;
    }
    long double threshold = outcome.multiplier, sum = 0, size = 0;
    NOTE("kind %d, %s, threshold %.17g:", kind, cutplane_status_name(outcome.status), outcome.multiplier);
    for (size_t index = 0; index < count; index++) {
        long double target = targets[index], x = answer[index];
        NOTE(" %.17g", answer[index]);
        CHECK(kind == SIMPLEX ? x >= 0 : kind == BALL ? x == 0 || (x / target > 0 && x / target <= 1) : x <= target);
        CHECK(outcome.status != CUTPLANE_INFEASIBLE || target == -INFINITY);
        if (outcome.status != CUTPLANE_OPTIMAL || target == -INFINITY) continue;
        long double above = fmaxl((kind == BALL ? fabsl(target) : target) - threshold, 0);
        long double part = kind == TRIM ? target - x : fabsl(x);
        check_near(part, above, fabsl(target) + fabsl(threshold));
        sum += part, size += kind == TRIM && (part || target >= threshold) ? fabsl(target) + fabsl(x) : part;
    }
    if (outcome.status != CUTPLANE_OPTIMAL) return;
    long double slack = 20 * EPSILON * size + count * TINY;
    CHECK(sum <= total + slack && (sum >= total - slack || (kind == BALL && threshold == 0)));
}

void TYPED(project_calls)(void) {
    options = (cutplane_project_options)CUTPLANE_PROJECT_OPTIONS_INIT;
    outcome = (cutplane_project_outcome)CUTPLANE_PROJECT_OUTCOME_INIT;
    options.flags = wild(pick(4)), options.start = number();
    if (pick(2)) options.newton_steps = pick(4);
    size_t count = ONE_OF(size_t, 2, 3, 1, 4, 5, 0, 8, 17, 33, 70);
    NOTE("flags %zu, %u steps\n", (size_t)options.flags, options.newton_steps);
    (pick(2) ? project_by_threshold : project_box)(count, NUMBERS(REAL, count));
}

/* Sums that know their own error, and what every report must meet. */
#ifndef ORACLE_H
#define ORACLE_H

#include <float.h>

#include "input.h"

typedef struct {
    long double value, error, size;
} Sum;

static const Sum ZERO = {0, 0, 0}, FORBIDDEN = {INFINITY, 0, 0};

/* Arithmetic on an infinite long double is slow, so these avoid it. */
static inline bool is_forbidden(Sum sum) { return sum.value == INFINITY; }
static inline long double upper(Sum sum) { return is_forbidden(sum) ? INFINITY : sum.value + 2 * sum.error; }
static inline long double lower(Sum sum) { return is_forbidden(sum) ? INFINITY : sum.value - 2 * sum.error; }
static inline Sum cheaper(Sum a, Sum b) { return upper(b) < upper(a) ? b : a; }

/* Adds `weight` times `cost`. An infinite cost forbids at any weight. */
static inline Sum plus(Sum sum, long double weight, long double cost) {
    if (is_forbidden(sum) || cost == INFINITY) return FORBIDDEN;
    long double term = weight * cost, value = sum.value + term, part = value - sum.value;
    long double lost = fabsl((sum.value - (value - part)) + (term - part));
    bool is_exact = weight == 1 || ((float)weight == weight && (float)cost == cost);
    if (!is_exact) lost += 2 * LDBL_EPSILON * fabsl(term);
    return (Sum){value, sum.error + lost, sum.size + fabsl(term)};
}

/* `answer` is the cost of what was handed back, and `best` that of the best answer known. */
static inline void check_report(const cutplane_report *report, const cutplane_budget *budget, double usual_gap,
                                Sum answer, Sum best) {
    double objective = report->objective, bound = report->bound;
    NOTE("%s: bound %.17g, best %.21Lg, answer %.21Lg, objective %.17g\n", cutplane_status_name(report->status),
         bound, best.value, answer.value, objective);
    CHECK(bound <= objective && bound <= upper(best));
    CHECK(report->status != CUTPLANE_INFEASIBLE || (is_forbidden(best) && objective == INFINITY));
    CHECK(lower(answer) <= objective);
    CHECK(objective == INFINITY || objective <= upper(answer) + usual_gap * 1e-2 * answer.size + 1e-30);
    if (report->status != CUTPLANE_OPTIMAL) return;
    long double gap = budget && budget->gap >= 0 ? budget->gap : usual_gap;
    long double absolute = bound <= 0 && 0 <= objective ? 1e-3 * gap * answer.size : 0;
    /* The default absolute gap covers the rounding error of a sum of doubles, and underflow in floats. */
    absolute = fmaxl(absolute, 0x1p-44 * answer.size + 1e-36);
    if (budget && budget->absolute_gap >= 0) absolute = budget->absolute_gap;
    CHECK(isfinite(objective) && isfinite(bound));
    CHECK(objective - bound <= 1.01 * fmaxl(absolute, gap * fmax(fabs(objective), fabs(bound))) + DBL_TRUE_MIN);
}

static inline void check_same_report(const cutplane_report *a, const cutplane_report *b) {
    NOTE("twin %s: bound %.17g, objective %.17g\n", cutplane_status_name(b->status), b->bound, b->objective);
    CHECK(a->status == b->status && a->objective == b->objective && a->bound == b->bound);
    CHECK(a->iterations == b->iterations && a->work == b->work);
}

/* Makes `call` on the first of `twins`, as `it`, and on the second only if the first accepts. The two must
 * go on to give the same bits, which shows that a refused call changes nothing. */
#define BOTH(twins, call)                             \
    __extension__({                                   \
        __typeof__(*(twins)) it = (twins)[0];         \
        bool is_accepted = ACCEPTS(call);             \
        it = (twins)[1];                              \
        CHECK(!is_accepted || (call) == CUTPLANE_OK); \
        is_accepted;                                  \
    })

#endif

/* Bundle methods on the maximum of a few planes. Each bound is held against what the others found. */
#include "oracle.h"

enum { MAX_DIMENSION = 5, PROXIMAL = 0, BMRM = 3 };

static API(bundle_spec) spec;
static API(bundle) *twins[2];
/* Each has its slopes, then its offset. */
static REAL *planes;
static size_t plane_count;
static bool has_penalty;

static Sum highest_plane(const REAL *point, REAL *slopes) {
    Sum highest = {-INFINITY, 0, 0};
    for (const REAL *plane = planes; plane < planes + plane_count * (spec.dimension + 1); plane += spec.dimension + 1) {
        Sum sum = plus(ZERO, 1, plane[spec.dimension]);
        for (size_t axis = 0; axis < spec.dimension; axis++) sum = plus(sum, plane[axis], point[axis]);
        if (sum.value <= highest.value) continue;
        highest = sum;
        if (slopes) memcpy(slopes, plane, spec.dimension * sizeof *slopes);
    }
    return highest;
}

static Sum objective_at(const REAL *point) {
    Sum sum = highest_plane(point, NULL);
    for (size_t axis = 0; has_penalty && axis < spec.dimension; axis++) {
        long double x = point[axis];
        if (x) sum = plus(sum, spec.lambda, spec.penalty == CUTPLANE_PENALTY_ENTROPY ? x * logl(x) : x * x / 2);
    }
    return sum;
}

static void check_inside(const REAL *point) {
    long double sum = 0;
    for (size_t axis = 0; axis < spec.dimension; sum += point[axis++]) {
        NOTE("%.17g ", point[axis]);
        CHECK(isfinite(point[axis]) && (spec.domain != CUTPLANE_DOMAIN_SIMPLEX || point[axis] >= 0));
        CHECK(spec.domain != CUTPLANE_DOMAIN_BOX || (spec.lower[axis] <= point[axis] && point[axis] <= spec.upper[axis]));
    }
    CHECK(spec.domain != CUTPLANE_DOMAIN_SIMPLEX || fabsl(sum - 1) <= 64 * EPSILON);
}

/* The value is rounded down, so that the cut is valid. */
static int32_t evaluate(void *context, const REAL *point, size_t dimension, REAL *value, REAL *slopes) {
    CHECK(dimension == spec.dimension && !context);
    check_inside(point);
    long double exact = lower(highest_plane(point, slopes));
    for (size_t index = 0; index < spec.payload; index++) slopes[dimension + index] = slopes[index % dimension];
    if ((*value = exact) > exact && isfinite(*value))
        *value = IS_SINGLE ? nextafterf(*value, -INFINITY) : nextafter(*value, -INFINITY);
    NOTE("gives %.17g\n", *value);
    return CUTPLANE_REPLY_VALUE;
}

static void search(void *context, const API(question) *question, REAL *step, REAL *value) {
    REAL point[MAX_DIMENSION];
    *step = fmin(question->max_step, context ? 0 : 0.5);
    for (size_t axis = 0; axis < spec.dimension; axis++)
        point[axis] = question->point[axis] + *step * question->direction[axis];
    *value = highest_plane(point, NULL).value;
}

static void reply(void) {
    API(question) question;
    size_t whole = spec.dimension + spec.payload, length = about(whole);
    REAL value, step, *slopes = ARRAY(REAL, length);
    CHECK(!API(bundle_ask)(twins[0], &question, NULL));
    if (rarely()) CHECK(!ACCEPTS(API(bundle_tell)(twins[0], pick(4), NAN, slopes, length, &error)));
    if (question.direction) {
        search(NULL, &question, &step, &value);
        (void)BOTH(twins, API(bundle_tell_step)(it, step, value, &error));
        return;
    }
    if (length == whole) evaluate(NULL, question.point, spec.dimension, &value, slopes);
    else value = 0;
    if (BOTH(twins, API(bundle_tell)(it, CUTPLANE_REPLY_VALUE, value, slopes, length, &error))) CHECK(length == whole);
}

/* Each payload repeats its subgradient, so their means agree. */
static void recover(void) {
    size_t length = about(spec.payload);
    REAL *payload = ARRAY(REAL, length), *residual = ARRAY(REAL, spec.dimension);
    if (!ACCEPTS(API(bundle_recover)(twins[0], payload, length, residual, spec.dimension, &error))) return;
    CHECK(spec.payload && length >= spec.payload);
    for (size_t index = 0; index < spec.payload; index++) CHECK(payload[index] == residual[index % spec.dimension]);
}

/* Raises `bound`, and lowers `least` to the cost of the best point. */
static void solve(double *bound, long double *least) {
    API(oracle) oracle = {sizeof oracle, evaluate, search, NULL};
    cutplane_budget budget = short_budget();
    cutplane_report reports[2] = {CUTPLANE_REPORT_INIT, CUTPLANE_REPORT_INIT};
    REAL *best = ARRAY(REAL, spec.dimension);
    for (size_t twin = 0; twin < 2; twin++) {
        rewind_stop();
        if (!ACCEPTS(API(bundle_solve)(twins[twin], &oracle, &budget, best, spec.dimension, &reports[twin], &error)))
            CHECK(!API(bundle_report)(twins[twin], NULL, best, spec.dimension, &reports[twin], NULL));
    }
    check_same_report(&reports[0], &reports[1]);
    CHECK(reports->status != CUTPLANE_INFEASIBLE && reports->bound <= reports->objective);
    if (reports->objective == INFINITY) return;
    Sum sum = objective_at(best);
    /* The oracle's values are rounded, and a point is on the simplex only to rounding. */
    long double slack = 64 * EPSILON * sum.size + (IS_SINGLE ? FLT_MIN : DBL_MIN) * (1.0L + has_penalty * spec.lambda);
    if (spec.domain == CUTPLANE_DOMAIN_SIMPLEX) slack += 64 * EPSILON * has_penalty * spec.lambda;
    NOTE("best %.21Lg\n", sum.value);
    CHECK(sum.value <= reports->objective + slack && (reports->objective <= sum.value + slack || sum.size > DBL_MAX));
    *bound = fmax(*bound, reports->bound);
    *least = fminl(*least, upper(sum) + (spec.domain == CUTPLANE_DOMAIN_SIMPLEX ? slack : 0));
}

/* The least cost among the corners of the domain, and its point nearest to 0. */
static long double least_at_corners(void) {
    long double least = INFINITY;
    for (size_t corner = 0; corner <= 1u << spec.dimension; corner++) {
        REAL point[MAX_DIMENSION] = {0};
        bool is_finite = true;
        if (spec.domain == CUTPLANE_DOMAIN_SIMPLEX) point[corner % spec.dimension] = 1;
        for (size_t axis = 0; spec.domain == CUTPLANE_DOMAIN_BOX && axis < spec.dimension; axis++) {
            REAL wish = corner >> spec.dimension ? 0 : corner >> axis & 1 ? INFINITY : -INFINITY;
            is_finite &= !!isfinite(point[axis] = fmin(fmax(wish, spec.lower[axis]), spec.upper[axis]));
        }
        if (is_finite) least = fminl(least, upper(objective_at(point)));
    }
    return least;
}

static bool set_up(void) {
    __typeof__(API(bundle_init_level)) *inits[] = {API(bundle_init_proximal), API(bundle_init_level),
                                                   API(bundle_init_kelley), API(bundle_init_bmrm)};
    size_t method = has_penalty ? BMRM : pick(BMRM), bytes;
    spec.capacity = wild(ONE_OF(size_t, 8, 2, 3, 4, 16));
    spec.line_search = has_penalty ? wild(pick(3)) : 0, spec.flags = wild(pick(2) * CUTPLANE_BUNDLE_INEXACT_ORACLE);
    spec.start = pick(2) ? NUMBERS(REAL, spec.dimension) : NULL;
    spec.scales = pick(2) ? NUMBERS(REAL, spec.dimension) : NULL, spec.payload = pick(4);
    NOTE("method %zu, domain %d, penalty %d, capacity %zu, search %d, flags %zu\n", method, spec.domain, spec.penalty,
         spec.capacity, spec.line_search, (size_t)spec.flags);
    if (!ACCEPTS(API(bundle_bytes)(&spec, &bytes, &error)) || bytes > 1 << 16) return false;
    if (!ACCEPTS(inits[method](&twins[0], &spec, workspace(bytes, pick(64)), bytes, &error))) {
        CHECK(error.code != CUTPLANE_ERROR_MEMORY);
        return false;
    }
    CHECK(!inits[method](&twins[1], &spec, workspace(bytes, 1), bytes, NULL));
    return true;
}

void TYPED(bundle_calls)(void) {
    spec = (API(bundle_spec))CUTPLANE_BUNDLE_SPEC_INIT;
    spec.dimension = 1 + pick(MAX_DIMENSION), spec.domain = wild(pick(3)), plane_count = 1 + pick(10);
    planes = NUMBERS(REAL, plane_count * (spec.dimension + 1));
    for (size_t index = 0; index < plane_count * (spec.dimension + 1); index++)
        if (!isfinite(planes[index])) planes[index] = 0;
    if (spec.domain == CUTPLANE_DOMAIN_BOX) {
        REAL *ends = NUMBERS(REAL, spec.dimension);
        for (size_t axis = 0; axis < spec.dimension; axis++) ends[axis] = -ends[axis];
        spec.lower = ends, spec.upper = NUMBERS(REAL, spec.dimension);
    }
    if ((has_penalty = pick(2))) spec.lambda = number(), spec.penalty = wild(pick(2));
    double bound = -INFINITY;
    long double least = INFINITY;
    for (size_t runs = 1 + pick(3); runs--;) {
        if (!set_up()) continue;
        for (size_t steps = 1 + pick(4); steps--;) pick(2) ? reply() : solve(&bound, &least);
        recover();
        least = fminl(least, least_at_corners());
        NOTE("bound %.17g, least %.21Lg\n", bound, least);
        CHECK(bound <= least);
    }
}

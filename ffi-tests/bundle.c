/* Every bundle method from C, on problems with known answers, and its refusals. */
#include <math.h>

#include "check.h"

static uint8_t memory[CUTPLANE_BUNDLE_BYTES(2, 8, double)], snapshot[sizeof memory];
static const double lower[] = {0, 0}, upper[] = {4, 4};
static cutplane_bundle_f64 *bundle;
static double best[2];

static cutplane_bundle_spec_f64 boxed(void) {
    cutplane_bundle_spec_f64 spec = CUTPLANE_BUNDLE_SPEC_INIT;
    spec.dimension = 2, spec.capacity = 8;
    spec.domain = CUTPLANE_DOMAIN_BOX, spec.lower = lower, spec.upper = upper;
    return spec;
}

/* 1 + |x - 1| + |y + 1| */
static int32_t corner(void *context, const double *x, size_t dimension, double *value, double *slope) {
    CHECK(dimension == 2 && slope[0] == 0 && slope[1] == 0);
    *value = 1 + fabs(x[0] - 1) + fabs(x[1] + 1);
    slope[0] = x[0] < 1 ? -1 : 1, slope[1] = x[1] < -1 ? -1 : 1;
    return context ? CUTPLANE_REPLY_STOP : CUTPLANE_REPLY_VALUE;
}

/* max(0, 1 - x + y) */
static int32_t hinge(void *context, const double *x, size_t dimension, double *value, double *slope) {
    (void)context, (void)dimension;
    *value = fmax(0, 1 - x[0] + x[1]);
    if (*value > 0) slope[0] = -1, slope[1] = 1;
    return CUTPLANE_REPLY_VALUE;
}

static void search_hinge(void *calls, const cutplane_question_f64 *question, double *step, double *value) {
    double least = INFINITY;
    for (int i = 0; i <= 1000; i++) {
        double share = question->max_step * i / 1000, x[2], slope[2], risk;
        for (int j = 0; j < 2; j++) x[j] = question->point[j] + share * question->direction[j];
        hinge(NULL, x, 2, &risk, slope);
        if (risk + (x[0] * x[0] + x[1] * x[1]) / 2 < least) least = risk + (x[0] * x[0] + x[1] * x[1]) / 2, *step = share, *value = risk;
    }
    ++*(int *)calls;
}

/* -x - y, within the unit disc. */
static int32_t disc(void *context, const double *x, size_t dimension, double *value, double *slope) {
    (void)context, (void)dimension;
    int outside = x[0] * x[0] + x[1] * x[1] - 1 > 1e-9;
    *value = outside ? x[0] * x[0] + x[1] * x[1] - 1 : -x[0] - x[1];
    slope[0] = outside ? 2 * x[0] : -1, slope[1] = outside ? 2 * x[1] : -1;
    return outside ? CUTPLANE_REPLY_VIOLATION : CUTPLANE_REPLY_VALUE;
}

static void expect(const cutplane_oracle_f64 *oracle, int32_t status, double objective, double x, double y) {
    cutplane_report report = CUTPLANE_REPORT_INIT;
    OK(cutplane_bundle_solve_f64(bundle, oracle, NULL, best, 2, &report, &error));
    CHECK(report.status == status && fabs(report.objective - objective) < 1e-5 && report.bound <= objective);
    CHECK(fabs(best[0] - x) < 2e-3 && fabs(best[1] - y) < 2e-3);
}

static void solves_in_double(void) {
    cutplane_bundle_spec_f64 spec = boxed();
    cutplane_oracle_f64 oracle = CUTPLANE_ORACLE_INIT;
    oracle.evaluate = corner;
    OK(cutplane_bundle_init_kelley_f64(&bundle, &spec, memory, sizeof memory, &error));
    expect(&oracle, CUTPLANE_OPTIMAL, 2, 1, 0);
    OK(cutplane_bundle_init_level_f64(&bundle, &spec, memory + 1, sizeof memory - 1, &error));
    expect(&oracle, CUTPLANE_OPTIMAL, 2, 1, 0);
    spec.domain = CUTPLANE_DOMAIN_UNCONSTRAINED;
    REFUSED(cutplane_bundle_init_proximal_f64(&bundle, &spec, memory, sizeof memory, &error), CUTPLANE_ERROR_ARGUMENT, "BOX");
    spec.lower = spec.upper = NULL;
    OK(cutplane_bundle_init_proximal_f64(&bundle, &spec, memory, sizeof memory, &error));
    expect(&oracle, CUTPLANE_CONVERGED, 1, 1, -1);

    spec = boxed(), oracle.evaluate = disc;
    OK(cutplane_bundle_init_kelley_f64(&bundle, &spec, memory, sizeof memory, &error));
    expect(&oracle, CUTPLANE_OPTIMAL, -sqrt(2), sqrt(0.5), sqrt(0.5));

    int searches = 0;
    oracle.evaluate = hinge, oracle.search = search_hinge, oracle.context = &searches;
    for (spec.line_search = CUTPLANE_SEARCH_NONE; spec.line_search <= CUTPLANE_SEARCH_CALLER; spec.line_search++) {
        OK(cutplane_bundle_init_bmrm_f64(&bundle, &spec, memory, sizeof memory, &error));
        expect(&oracle, CUTPLANE_OPTIMAL, 0.5, 1, 0);
        CHECK((searches > 0) == (spec.line_search == CUTPLANE_SEARCH_CALLER));
    }
    /* On the simplex the hinge is 2 y, whose entropic minimum is -ln(1 + exp(-2)). */
    spec.lower = spec.upper = NULL;
    spec.domain = CUTPLANE_DOMAIN_SIMPLEX, spec.penalty = CUTPLANE_PENALTY_ENTROPY;
    spec.line_search = CUTPLANE_SEARCH_NONE;
    OK(cutplane_bundle_init_bmrm_f64(&bundle, &spec, memory, sizeof memory, &error));
    expect(&oracle, CUTPLANE_OPTIMAL, -log(1 + exp(-2)), 1 / (1 + exp(-2)), 1 / (1 + exp(2)));
}

/* 3 + |x - 1|, to which BMRM adds x^2 / 2. */
static int32_t vee(void *context, const float *x, size_t dimension, float *value, float *slope) {
    (void)context, (void)dimension;
    *value = 3 + fabsf(*x - 1), *slope = *x < 1 ? -1.0f : 1.0f;
    return CUTPLANE_REPLY_VALUE;
}

static void solves_in_float(void) {
    int32_t (*const methods[])(cutplane_bundle_f32 **, const cutplane_bundle_spec_f32 *, void *, size_t, cutplane_error *) = {
        cutplane_bundle_init_kelley_f32, cutplane_bundle_init_level_f32, cutplane_bundle_init_proximal_f32, cutplane_bundle_init_bmrm_f32};
    const float low = -3, high = 5;
    cutplane_bundle_spec_f32 spec = CUTPLANE_BUNDLE_SPEC_INIT;
    spec.dimension = 1, spec.capacity = 3, spec.domain = CUTPLANE_DOMAIN_BOX, spec.lower = &low, spec.upper = &high;
    cutplane_oracle_f32 oracle = CUTPLANE_ORACLE_INIT;
    oracle.evaluate = vee;
    for (size_t i = 0; i < COUNT(methods); i++) {
        cutplane_bundle_f32 *small;
        cutplane_report report = CUTPLANE_REPORT_INIT;
        OK(methods[i](&small, &spec, memory, CUTPLANE_BUNDLE_BYTES(1, 3, float), &error));
        OK(cutplane_bundle_solve_f32(small, &oracle, NULL, NULL, 0, &report, &error));
        CHECK(report.status == (i == 2 ? CUTPLANE_CONVERGED : CUTPLANE_OPTIMAL) && fabs(report.objective - (i == 3 ? 3.5 : 3)) < 4e-3);
    }
}

static void refuses_and_goes_on(void) {
    cutplane_bundle_spec_f64 spec = boxed();
    const double crossed[] = {0, 5}, slope[] = {-1, 1}, broken[] = {0, NAN};
    OK(cutplane_bundle_init_level_f64(&bundle, &spec, memory, sizeof memory, &error));
    OK(cutplane_bundle_tell_f64(bundle, CUTPLANE_REPLY_VALUE, 3, slope, 2, &error));
    memcpy(snapshot, memory, sizeof memory);

    spec.lower = crossed;
    REFUSED(cutplane_bundle_init_level_f64(&bundle, &spec, memory, sizeof memory, &error), CUTPLANE_ERROR_ARGUMENT, "lower");
    CHECK(error.index == 1);
    spec = boxed(), spec.upper = NULL;
    REFUSED(cutplane_bundle_init_level_f64(&bundle, &spec, memory, sizeof memory, &error), CUTPLANE_ERROR_POINTER, "bound");
    spec = boxed(), spec.capacity = 3;
    REFUSED(cutplane_bundle_init_kelley_f64(&bundle, &spec, memory, sizeof memory, &error), CUTPLANE_ERROR_SIZE, "level");
    spec.lambda = 0;
    REFUSED(cutplane_bundle_init_bmrm_f64(&bundle, &spec, memory, sizeof memory, &error), CUTPLANE_ERROR_ARGUMENT, "lambda");
    REFUSED(cutplane_bundle_tell_f64(bundle, CUTPLANE_REPLY_VALUE, 1, broken, 2, &error), CUTPLANE_ERROR_NAN, "NaN");
    CHECK(error.index == 1);
    REFUSED(cutplane_bundle_tell_f64(bundle, CUTPLANE_REPLY_VALUE, 1, slope, 1, &error), CUTPLANE_ERROR_BUFFER, "subgradient");
    REFUSED(cutplane_bundle_tell_f64(bundle, CUTPLANE_REPLY_VIOLATION, 1, slope, 2, &error), CUTPLANE_ERROR_STATE, "Kelley");
    REFUSED(cutplane_bundle_tell_step_f64(bundle, 1, 1, &error), CUTPLANE_ERROR_STATE, "search");
    REFUSED(cutplane_bundle_ask_f64(NULL, NULL, &error), CUTPLANE_ERROR_POINTER, "bundle");
    CHECK(memcmp(snapshot, memory, sizeof memory) == 0);
    REFUSED(cutplane_bundle_tell_f64(bundle, CUTPLANE_REPLY_VALUE, -100, slope, 2, &error), CUTPLANE_ERROR_ORACLE, "not valid");

    cutplane_oracle_f64 oracle = CUTPLANE_ORACLE_INIT;
    oracle.evaluate = corner, oracle.context = &oracle;
    expect(&oracle, CUTPLANE_LIMIT, 3, 0, 0);
    oracle.context = NULL;
    expect(&oracle, CUTPLANE_OPTIMAL, 2, 1, 0);
}

static void an_inexact_oracle_may_contradict_itself(void) {
    cutplane_bundle_spec_f64 spec = boxed();
    const double slope[] = {-1, 1};
    spec.flags = CUTPLANE_BUNDLE_INEXACT_ORACLE;
    OK(cutplane_bundle_init_level_f64(&bundle, &spec, memory, sizeof memory, &error));
    OK(cutplane_bundle_tell_f64(bundle, CUTPLANE_REPLY_VALUE, 3, slope, 2, &error));
    OK(cutplane_bundle_tell_f64(bundle, CUTPLANE_REPLY_VALUE, -100, slope, 2, &error));
    spec.flags = CUTPLANE_GRID_BASELINE;
    REFUSED(cutplane_bundle_init_level_f64(&bundle, &spec, memory, sizeof memory, &error), CUTPLANE_ERROR_ARGUMENT, "flag");
}

/* The cuts of |x - 1| carry 10 on the left and 20 on the right. */
static int32_t labelled(void *context, const double *x, size_t dimension, double *value, double *reply) {
    CHECK(!context && dimension == 2 && reply[2] == 0);
    *value = 1 + fabs(x[0] - 1), reply[0] = x[0] < 1 ? -1 : 1, reply[2] = x[0] < 1 ? 10 : 20;
    return CUTPLANE_REPLY_VALUE;
}

static void scales_and_recovers(void) {
    static uint8_t larger[CUTPLANE_BUNDLE_PAYLOAD_BYTES(2, 8, 1, double)];
    double scales[] = {100, 0}, payload, residual[2];
    cutplane_bundle_spec_f64 spec = boxed();
    spec.scales = scales, spec.payload = 1;
    REFUSED(cutplane_bundle_init_level_f64(&bundle, &spec, larger, sizeof larger, &error), CUTPLANE_ERROR_ARGUMENT, "scale");
    CHECK(error.index == 1);
    scales[1] = 1;
    OK(cutplane_bundle_init_level_f64(&bundle, &spec, larger, sizeof larger, &error));
    REFUSED(cutplane_bundle_recover_f64(bundle, &payload, 1, residual, 2, &error), CUTPLANE_ERROR_STATE, "yet");
    REFUSED(cutplane_bundle_tell_f64(bundle, CUTPLANE_REPLY_VALUE, 1, scales, 2, &error), CUTPLANE_ERROR_BUFFER, "payload");
    cutplane_oracle_f64 oracle = CUTPLANE_ORACLE_INIT;
    oracle.evaluate = labelled;
    expect(&oracle, CUTPLANE_OPTIMAL, 1, 1, 0);
    REFUSED(cutplane_bundle_recover_f64(bundle, NULL, 1, residual, 2, &error), CUTPLANE_ERROR_POINTER, "payload");
    REFUSED(cutplane_bundle_recover_f64(bundle, &payload, 1, residual, 1, &error), CUTPLANE_ERROR_BUFFER, "short");
    OK(cutplane_bundle_recover_f64(bundle, &payload, 1, residual, 2, &error));
    CHECK(fabs(payload - 15) < 1e-4 && fabs(residual[0]) < 1e-5 && residual[1] == 0);
}

static void the_macro_covers_the_query(void) {
    for (int trial = 0; trial < 400; trial++) {
        cutplane_bundle_spec_f32 narrow = CUTPLANE_BUNDLE_SPEC_INIT;
        cutplane_bundle_spec_f64 wide = CUTPLANE_BUNDLE_SPEC_INIT;
        size_t bytes, dimension = 1 + random_below(trial % 2 ? 4 : 9000), capacity = 2 + random_below(trial % 3 ? 4 : 900);
        narrow.dimension = wide.dimension = dimension, narrow.capacity = wide.capacity = capacity;
        OK(cutplane_bundle_bytes_f32(&narrow, &bytes, &error));
        CHECK(bytes + 1024 <= CUTPLANE_BUNDLE_BYTES(dimension, capacity, float));
        OK(cutplane_bundle_bytes_f64(&wide, &bytes, &error));
        CHECK(bytes + 1024 <= CUTPLANE_BUNDLE_BYTES(dimension, capacity, double));
        narrow.payload = 1 + random_below(trial % 5 ? 4 : 9000);
        OK(cutplane_bundle_bytes_f32(&narrow, &bytes, &error));
        CHECK(bytes + 1024 <= CUTPLANE_BUNDLE_PAYLOAD_BYTES(dimension, capacity, narrow.payload, float));
    }
}

int main(void) {
    solves_in_double();
    solves_in_float();
    refuses_and_goes_on();
    an_inexact_oracle_may_contradict_itself();
    scales_and_recovers();
    the_macro_covers_the_query();
    return 0;
}

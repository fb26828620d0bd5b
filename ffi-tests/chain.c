/* Chains from C, in both precisions: answers against brute force, and refusals. */
#include <math.h>

#include "check.h"

enum { LABELS = 3, FRAMES = 6, PATHS = 729 };

/* Writes the first cheapest path, counting with the last frame as the highest digit. */
static double brute_force(const double *transitions, const double *start, const double *costs, uint16_t *best) {
    double least = INFINITY;
    for (int number = 0; number < PATHS; number++) {
        uint16_t path[FRAMES];
        double cost = 0;
        for (int frame = 0, rest = number; frame < FRAMES; frame++, rest /= LABELS) {
            path[frame] = (uint16_t)(rest % LABELS);
            cost += costs[frame * LABELS + path[frame]];
            cost += frame ? transitions[path[frame - 1] * LABELS + path[frame]] : start[path[0]];
        }
        if (cost < least) {
            least = cost;
            memcpy(best, path, sizeof path);
        }
    }
    return least;
}

/* `values` has the transitions, the start and the frames. The stream labels one frame before its flush. */
#define DEFINE_CHECK(suffix, type)                                                                          \
    static void check_##suffix(const type *values, const uint16_t *expected, double optimum) {              \
        static uint8_t memory[CUTPLANE_CHAIN_BYTES(LABELS, FRAMES, type)];                                  \
        static uint8_t stream_memory[CUTPLANE_CHAIN_STREAM_BYTES(LABELS, FRAMES - 1, type)];                \
        cutplane_chain_spec_##suffix spec = CUTPLANE_CHAIN_SPEC_INIT;                                       \
        cutplane_chain_stream_##suffix *stream;                                                             \
        cutplane_report report = CUTPLANE_REPORT_INIT;                                                      \
        const type *costs = values + LABELS * LABELS + LABELS;                                              \
        uint16_t labels[FRAMES];                                                                            \
        size_t bytes, count;                                                                                \
        int32_t label;                                                                                      \
        spec.labels = LABELS;                                                                               \
        spec.transitions = values;                                                                          \
        spec.transitions_length = LABELS * LABELS;                                                          \
        spec.start = values + LABELS * LABELS;                                                              \
        OK(cutplane_chain_bytes_##suffix(&spec, FRAMES, &bytes, &error));                                   \
        OK(cutplane_chain_decode_##suffix(&spec, costs, FRAMES * LABELS, labels, FRAMES, memory + 1, bytes, \
                                          &report, &error));                                                \
        CHECK(report.status == CUTPLANE_OPTIMAL && report.objective == optimum && report.bound <= optimum); \
        CHECK(!memcmp(labels, expected, sizeof labels));                                                    \
        OK(cutplane_chain_stream_bytes_##suffix(&spec, FRAMES - 1, &bytes, &error));                        \
        OK(cutplane_chain_stream_init_##suffix(&stream, &spec, FRAMES - 1, stream_memory + 1, bytes, &error)); \
        for (int frame = 0; frame < FRAMES; frame++) {                                                      \
            OK(cutplane_chain_stream_push_##suffix(stream, costs + frame * LABELS, LABELS, &label, &error)); \
            CHECK(label == (frame < FRAMES - 1 ? CUTPLANE_NO_LABEL_YET : expected[0]));                     \
        }                                                                                                   \
        OK(cutplane_chain_stream_peek_##suffix(stream, labels, FRAMES, &count, &error));                    \
        CHECK(count == FRAMES - 1 && !memcmp(labels, expected + 1, count * sizeof *labels));                \
        OK(cutplane_chain_stream_flush_##suffix(stream, labels + 1, FRAMES - 1, &count, &error));           \
        CHECK(count == FRAMES - 1 && !memcmp(labels + 1, expected + 1, count * sizeof *labels));            \
        OK(cutplane_chain_stream_peek_##suffix(stream, NULL, 0, &count, &error));                           \
        CHECK(count == 0);                                                                                  \
    }
DEFINE_CHECK(f32, float)
DEFINE_CHECK(f64, double)

static void answers_match_brute_force(void) {
    for (int round = 0; round < 50; round++) {
        double wide[(LABELS + 1 + FRAMES) * LABELS];
        float narrow[COUNT(wide)];
        uint16_t best[FRAMES];
        for (size_t index = 0; index < COUNT(wide); index++)
            wide[index] = narrow[index] = index == 1 ? INFINITY : (float)random_below(9);
        double optimum = brute_force(wide, wide + LABELS * LABELS, wide + (LABELS + 1) * LABELS, best);
        check_f32(narrow, best, optimum);
        check_f64(wide, best, optimum);
    }
}

static void bad_calls_are_refused(void) {
    static uint8_t memory[1024];
    const float good[] = {0, 1, 1, 0}, bad[] = {0, NAN};
    cutplane_chain_spec_f32 spec = CUTPLANE_CHAIN_SPEC_INIT;
    cutplane_chain_stream_f32 *stream;
    cutplane_report report = CUTPLANE_REPORT_INIT;
    uint16_t labels[2];
    size_t bytes;
    int32_t label = 7;
    REFUSED(cutplane_chain_bytes_f32(&spec, 2, &bytes, &error), CUTPLANE_ERROR_SIZE, "labels");
    spec.labels = 2;
    OK(cutplane_chain_stream_bytes_f32(&spec, 1, &bytes, &error));
    REFUSED(cutplane_chain_stream_init_f32(&stream, &spec, 1, memory, bytes, &error), CUTPLANE_ERROR_BUFFER, "transitions");
    spec.transitions_length = 4;
    REFUSED(cutplane_chain_stream_init_f32(&stream, &spec, 1, memory, bytes, &error), CUTPLANE_ERROR_POINTER, "transitions");
    spec.transitions = good;
    REFUSED(cutplane_chain_decode_f32(&spec, good, 4, labels, 2, memory, 999, NULL, &error), CUTPLANE_ERROR_POINTER, "report");
    REFUSED(cutplane_chain_decode_f32(&spec, good, 4, labels, 2, NULL, 999, &report, &error), CUTPLANE_ERROR_POINTER, "memory");
    REFUSED(cutplane_chain_stream_init_f32(&stream, &spec, 1, memory, bytes - 1, &error), CUTPLANE_ERROR_MEMORY, "small");
    CHECK(error.needed == bytes);
    OK(cutplane_chain_stream_init_f32(&stream, &spec, 1, memory, bytes, &error));
    REFUSED(cutplane_chain_stream_push_f32(NULL, good, 2, &label, &error), CUTPLANE_ERROR_POINTER, "stream");
    REFUSED(cutplane_chain_stream_push_f32(stream, good, 2, NULL, &error), CUTPLANE_ERROR_POINTER, "label");
    REFUSED(cutplane_chain_stream_push_f32(stream, bad, 2, &label, &error), CUTPLANE_ERROR_NAN, "NaN");
    CHECK(error.index == 1 && label == 7);
    REFUSED(cutplane_chain_stream_flush_f32(stream, labels, 2, NULL, &error), CUTPLANE_ERROR_POINTER, "count");
    OK(cutplane_chain_stream_flush_f32(stream, labels, 2, &bytes, &error));
    CHECK(bytes == 0);
}

int main(void) {
    answers_match_brute_force();
    bad_calls_are_refused();
    return 0;
}

/* Calls on chains, whole and streamed. */
#include "oracle.h"

enum { MAX_LABELS = 20, MAX_FRAMES = 24 };

static API(chain_spec) spec;

static Sum plus_step(Sum sum, size_t frame, size_t before, size_t label, const REAL *costs) {
    REAL link = frame ? spec.transitions[before * spec.labels + label] : spec.start ? spec.start[label] : 0;
    return plus(plus(sum, 1, link), 1, costs[frame * spec.labels + label]);
}

static Sum cost_of(const uint16_t *labels, size_t frames, const REAL *costs) {
    Sum sum = ZERO;
    for (size_t frame = 0; frame < frames; frame++) {
        CHECK(labels[frame] < spec.labels);
        sum = plus_step(sum, frame, frame ? labels[frame - 1] : 0, labels[frame], costs);
    }
    return sum;
}

static Sum optimum(size_t frames, const REAL *costs) {
    Sum old[MAX_LABELS] = {{0, 0, 0}}, new[MAX_LABELS], best = ZERO;
    for (size_t frame = 0; frame < frames; frame++) {
        best = FORBIDDEN;
        for (size_t label = 0; label < spec.labels; label++) {
            new[label] = FORBIDDEN;
            for (size_t before = 0; before < spec.labels; before++)
                new[label] = cheaper(new[label], plus_step(old[before], frame, before, label, costs));
            best = cheaper(best, new[label]);
        }
        memcpy(old, new, sizeof old);
    }
    return best;
}

static void decode(void) {
    size_t frames = pick(MAX_FRAMES), length = about(frames * spec.labels), count = about(frames), bytes;
    if (!ACCEPTS(API(chain_bytes)(&spec, wild(frames), &bytes, &error)) || bytes > 1 << 16) return;
    REAL *costs = NUMBERS(REAL, length);
    uint16_t *labels = ARRAY(uint16_t, count);
    cutplane_report report = CUTPLANE_REPORT_INIT;
    bytes = about(bytes);
    void *memory = workspace(bytes, pick(64));
    if (!ACCEPTS(API(chain_decode)(&spec, costs, length, labels, count, memory, bytes, &report, &error))) return;
    frames = length / spec.labels;
    Sum answer = cost_of(labels, frames, costs);
    cutplane_budget rule = CUTPLANE_BUDGET_INIT;
    rule.absolute_gap = 16 * EPSILON * answer.size;
    check_report(&report, &rule, USUAL_GAP, answer, optimum(frames, costs));
}

/* What a stream hands out is never forbidden. */
static void stream(void) {
    size_t lag = wild(pick(6)), bytes, frames = 0, given = 0;
    API(chain_stream) *twins[2];
    if (!ACCEPTS(API(chain_stream_bytes)(&spec, lag, &bytes, &error)) || bytes > 1 << 16) return;
    if (!ACCEPTS(API(chain_stream_init)(&twins[0], &spec, lag, workspace(bytes, pick(64)), bytes, &error))) {
        CHECK(error.code != CUTPLANE_ERROR_MEMORY);
        return;
    }
    CHECK(!API(chain_stream_init)(&twins[1], &spec, lag, workspace(bytes, 1), bytes, NULL));
    REAL history[MAX_FRAMES * MAX_LABELS];
    uint16_t path[MAX_FRAMES];
    for (size_t calls = pick(MAX_FRAMES); calls--;) {
        size_t length = about(spec.labels), room = about(frames - given), count;
        REAL *costs = NUMBERS(REAL, length);
        uint16_t *waiting = ARRAY(uint16_t, room);
        int32_t labels[2];
        if (ACCEPTS(API(chain_stream_peek)(twins[0], waiting, room, &count, &error))) {
            CHECK(given + count == frames);
            memcpy(path + given, waiting, count * sizeof *path);
            CHECK(!is_forbidden(cost_of(path, frames, history)));
        }
        if (pick(8) == 7 && BOTH(twins, API(chain_stream_flush)(it, waiting, room, &count, &error))) {
            CHECK(!memcmp(path + given, waiting, count * sizeof *path));
            frames = given = 0;
        }
        if (!BOTH(twins, API(chain_stream_push)(it, costs, length, &labels[it == twins[1]], &error))) continue;
        memcpy(history + frames++ * spec.labels, costs, spec.labels * sizeof *costs);
        CHECK(labels[0] == labels[1] && (labels[0] == CUTPLANE_NO_LABEL_YET) == (frames <= lag));
        if (frames > lag) path[given++] = labels[0];
    }
}

void TYPED(chain_calls)(void) {
    spec = (API(chain_spec))CUTPLANE_CHAIN_SPEC_INIT;
    spec.labels = about(ONE_OF(size_t, 2, 3, 4, 1, 5, 8, 9, 17));
    spec.transitions_length = about(spec.labels * spec.labels);
    spec.transitions = NUMBERS(REAL, spec.transitions_length);
    if (pick(2)) spec.start = NUMBERS(REAL, spec.labels);
    (pick(2) ? stream : decode)();
}

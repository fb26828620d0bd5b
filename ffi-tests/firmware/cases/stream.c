/* Decodes a frame at a time, with costs so large that a plain running score would lose its digits. */
#include "case.h"

enum { LABELS = 8, LAG = 16, FRAMES = 200 };

WORKSPACE(CUTPLANE_CHAIN_STREAM_BYTES(LABELS, LAG, real));
static real transitions[LABELS * LABELS];
static uint16_t labels[FRAMES];

void run(void) {
    for (size_t i = 0; i < COUNT(transitions); i++) transitions[i] = i % 5 == 1 ? INFINITY : (real)random_below(1000) / 300;
    TYPED(chain_spec) spec = CUTPLANE_CHAIN_SPEC_INIT;
    spec.labels = LABELS, spec.transitions = transitions, spec.transitions_length = COUNT(transitions);
    TYPED(chain_stream) *stream;
    CALL(TYPED(chain_stream_init)(&stream, &spec, LAG, MEMORY, &error));
    for (int frame = 0; frame < FRAMES; frame++) {
        real costs[LABELS];
        int32_t label;
        for (int i = 0; i < LABELS; i++) costs[i] = 200000 + (real)random_below(1000) / 100;
        SOLVE(TYPED(chain_stream_push)(stream, ALL(costs), &label, &error));
        CHECK((label == CUTPLANE_NO_LABEL_YET) == (frame < LAG));
        if (frame >= LAG) labels[frame - LAG] = (uint16_t)label;
    }
    size_t count;
    CALL(TYPED(chain_stream_flush)(stream, labels + FRAMES - LAG, LAG, &count, &error));
    CHECK(count == LAG);
    for (int frame = 1; frame < FRAMES; frame++) CHECK(transitions[labels[frame - 1] * LABELS + labels[frame]] < INFINITY);
    RECORD(labels);
}

/* A chain that the desktop trained and exported gives the desktop's labels, a frame at a time. */
#include "case.h"
#include "motion.h"
#include "motion_frames.h"

enum { LAG = 24, FRAMES = COUNT(frames) };

WORKSPACE(CUTPLANE_CHAIN_STREAM_BYTES(MOTION_CLASSES, LAG, float));
static uint16_t labels[FRAMES];

void run(void) {
    cutplane_chain_spec_f32 spec = CUTPLANE_CHAIN_SPEC_INIT;
    spec.labels = MOTION_CLASSES, spec.transitions = motion_model.pair_costs, spec.transitions_length = motion_model.pairs;
    cutplane_chain_stream_f32 *stream;
    CALL(cutplane_chain_stream_init_f32(&stream, &spec, LAG, MEMORY, &error));
    for (int frame = 0; frame < FRAMES; frame++) {
        const cutplane_features_f32 features = {ALL(frames[frame]), NULL};
        float costs[MOTION_CLASSES];
        int32_t label;
        SOLVE(cutplane_predict_costs_f32(&motion_model, &features, ALL(costs), &error));
        SOLVE(cutplane_chain_stream_push_f32(stream, ALL(costs), &label, &error));
        if (frame >= LAG) labels[frame - LAG] = (uint16_t)label;
    }
    size_t count, changes = 0;
    CALL(cutplane_chain_stream_flush_f32(stream, labels + FRAMES - LAG, LAG, &count, &error));
    CHECK(COUNT(desktop) == FRAMES);
    for (int frame = 0; frame < FRAMES; frame++) {
        CHECK(labels[frame] == desktop[frame]);
        changes += frame > 0 && labels[frame] != labels[frame - 1];
    }
    CHECK(changes >= 4);
    RECORD(labels);
}

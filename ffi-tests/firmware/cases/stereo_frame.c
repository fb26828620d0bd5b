/* A small frame in one call, in several strips, with depths. */
#include "case.h"

enum { WIDTH = 48, HEIGHT = 40, LABELS = 12, WINDOW = 18, PIXELS = WIDTH * HEIGHT };

WORKSPACE(CUTPLANE_STEREO_BYTES(WIDTH, LABELS, WINDOW));
static uint16_t samples[3 * (PIXELS + 5)], labels[PIXELS];
static float confidence[PIXELS], depth[PIXELS];

void run(void) {
    for (size_t i = 0; i < COUNT(samples); i++) samples[i] = (uint16_t)(30000 + random_below(900));
    cutplane_stereo_spec spec = CUTPLANE_STEREO_SPEC_INIT;
    spec.width = WIDTH, spec.height = HEIGHT, spec.labels = LABELS, spec.window = WINDOW;
    spec.channels = 3, spec.min_disparity = -2, spec.focal_length = 300, spec.baseline = 0.1f;
    const cutplane_volume_u16 left = {samples, 3 * PIXELS, 0, 0, 0}, right = {samples + 15, 3 * PIXELS, 0, 0, 0};
    cutplane_stereo_outputs outputs = CUTPLANE_STEREO_OUTPUTS_INIT;
    outputs.labels.data = labels, outputs.confidence.data = confidence, outputs.depth.data = depth;
    outputs.labels.length = outputs.confidence.length = outputs.depth.length = PIXELS;
    cutplane_stereo *stereo;
    CALL(cutplane_stereo_init(&stereo, &spec, MEMORY, &error));
    SOLVE(cutplane_stereo_solve_u16(stereo, &left, &right, &budget, &outputs, &report, &error));
    record_report(CUTPLANE_CONVERGED, 0);
    CHECK(fabsf(depth[PIXELS / 2 + WIDTH / 2] - 6) < 0.3f);
    RECORD(labels);
    RECORD(confidence);
    RECORD(depth);
}

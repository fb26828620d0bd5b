/* The frame of examples/firmware/depth.c, row by row. */
#include "cameras.h"
#include "case.h"

WORKSPACE(CUTPLANE_STEREO_BYTES(WIDTH, LABELS, WINDOW));
static uint8_t left[WIDTH], right[WIDTH];
static int16_t sixteenths[WIDTH];

void run(void) {
    cutplane_stereo_spec spec = CUTPLANE_STEREO_SPEC_INIT;
    spec.width = WIDTH, spec.height = HEIGHT, spec.labels = LABELS, spec.window = WINDOW;
    const cutplane_volume_u8 left_row = {ALL(left), 0, 0, 0}, right_row = {ALL(right), 0, 0, 0};
    cutplane_stereo_outputs outputs = CUTPLANE_STEREO_OUTPUTS_INIT;
    outputs.fixed_point.data = sixteenths, outputs.fixed_point.length = WIDTH;
    cutplane_stereo *stereo;
    int matched = 0, wrong = 0;
    CALL(cutplane_stereo_init(&stereo, &spec, MEMORY, &error));
    for (int y = 0; y < HEIGHT; y++) {
        read_row(y, left, right);
        SOLVE(cutplane_stereo_push_u8(stereo, &left_row, &right_row, &error));
        for (size_t done;;) {
            CALL(cutplane_stereo_pop(stereo, &outputs, &done, &error));
            if (done == CUTPLANE_NO_INDEX) break;
            RECORD(sixteenths);
            for (int x = 0; x < WIDTH; x++) {
                const int off = sixteenths[x] - 16 * true_disparity(x, (int)done);
                matched += sixteenths[x] >= 0;
                wrong += sixteenths[x] >= 0 && (off > 16 || off < -16);
            }
        }
    }
    CALL(cutplane_stereo_report(stereo, &report, &error));
    record_report(CUTPLANE_CONVERGED, 0);
    CHECK(matched > WIDTH * HEIGHT * 8 / 10 && wrong < matched / 40);
}

/* Computes disparities from two cameras as their rows come, and draws them from far (0) to near (9). */
#include "board.h"
#include "cameras.h"
#include "cutplane.h"

static uint8_t memory[CUTPLANE_STEREO_BYTES(WIDTH, LABELS, WINDOW)];
static uint8_t left[WIDTH], right[WIDTH];
static int16_t sixteenths[WIDTH];

static int refused(const cutplane_error *error) {
    board_print(error->message);
    return 1;
}

static void draw_row(void) {
    char line[WIDTH / 3 + 2] = {0};
    for (int x = 0; x < WIDTH / 3; x++) line[x] = sixteenths[3 * x] < 0 ? '.' : (char)('0' + sixteenths[3 * x] / 52);
    line[WIDTH / 3] = '\n';
    board_print(line);
}

int main(void) {
    cutplane_stereo_spec spec = CUTPLANE_STEREO_SPEC_INIT;
    spec.width = WIDTH, spec.height = HEIGHT, spec.labels = LABELS, spec.window = WINDOW;
    cutplane_stereo *stereo;
    cutplane_error error;
    if (cutplane_stereo_init(&stereo, &spec, memory, sizeof memory, &error)) return refused(&error);

    const cutplane_volume_u8 left_row = {left, WIDTH, 0, 0, 0}, right_row = {right, WIDTH, 0, 0, 0};
    cutplane_stereo_outputs outputs = CUTPLANE_STEREO_OUTPUTS_INIT;
    outputs.fixed_point.data = sixteenths, outputs.fixed_point.length = WIDTH;
    for (int y = 0; y < HEIGHT; y++) {
        read_row(y, left, right);
        if (cutplane_stereo_push_u8(stereo, &left_row, &right_row, &error)) return refused(&error);
        for (size_t done;;) {
            if (cutplane_stereo_pop(stereo, &outputs, &done, &error)) return refused(&error);
            if (done == CUTPLANE_NO_INDEX) break;
            if (done % 10 == 5) draw_row();
        }
    }
    return 0;
}

/* Stereo from C: a whole frame, the same row by row and through a whole grid, and what is refused. */
#include <math.h>

#include "check.h"

enum { WIDTH = 40, HEIGHT = 26, LABELS = 8, WINDOW = 6, SHIFT = 3, STRIDE = WIDTH + SHIFT, PIXELS = WIDTH * HEIGHT };

static uint8_t memory[CUTPLANE_STEREO_BYTES(WIDTH, LABELS, WINDOW)], texture[HEIGHT * STRIDE], costs[PIXELS * LABELS];
static uint8_t grid_memory[CUTPLANE_GRID_BYTES(WIDTH, HEIGHT, LABELS, CUTPLANE_U8, CUTPLANE_I16)
                           + CUTPLANE_GRID_EDGE_WEIGHT_BYTES(WIDTH, HEIGHT)];
static float disparities[PIXELS], depths[PIXELS], line[WIDTH], weights[2][PIXELS];
static uint16_t labels[PIXELS];

static const cutplane_volume_u8 left = {texture, sizeof texture, STRIDE, 1, 1};
static const cutplane_volume_u8 right = {texture + SHIFT, sizeof texture - SHIFT, STRIDE, 1, 1};

static void rows_equal(cutplane_stereo *stereo, cutplane_report whole) {
    cutplane_stereo_outputs outputs = CUTPLANE_STEREO_OUTPUTS_INIT;
    outputs.disparity.data = line, outputs.disparity.length = WIDTH;
    cutplane_volume_u8 rows[] = {{NULL, WIDTH, 0, 0, 0}, {NULL, WIDTH, 0, 0, 0}};
    size_t next = 0, done;
    OK(cutplane_stereo_reset(stereo, &error));
    for (size_t y = 0; y < HEIGHT; y++) {
        rows[0].data = left.data + y * STRIDE, rows[1].data = right.data + y * STRIDE;
        OK(cutplane_stereo_push_u8(stereo, &rows[0], &rows[1], &error));
        if (y == cutplane_stereo_lag(stereo))
            REFUSED(cutplane_stereo_push_u8(stereo, &rows[0], &rows[1], &error), CUTPLANE_ERROR_STATE, "popped");
        for (;; next++) {
            OK(cutplane_stereo_pop(stereo, &outputs, &done, &error));
            if (done == CUTPLANE_NO_INDEX) break;
            CHECK(done == next && memcmp(line, disparities + done * WIDTH, sizeof line) == 0);
        }
    }
    REFUSED(cutplane_stereo_push_u8(stereo, &rows[0], &rows[1], &error), CUTPLANE_ERROR_STATE, "a row too many");
    cutplane_report report = CUTPLANE_REPORT_INIT;
    OK(cutplane_stereo_report(stereo, &report, &error));
    CHECK(next == HEIGHT && report.objective == whole.objective && report.bound == whole.bound);
}

static void a_whole_grid_lies_within(cutplane_stereo *stereo, cutplane_report streamed) {
    const cutplane_output_f32 written[] = {{weights[0], PIXELS, 0}, {weights[1], PIXELS, 0}};
    OK(cutplane_stereo_write_energy_u8(stereo, &left, &right, costs, sizeof costs, &written[0], &written[1], &error));
    cutplane_grid_spec spec = CUTPLANE_GRID_SPEC_INIT;
    spec.width = WIDTH, spec.height = HEIGHT, spec.labels = LABELS, spec.flags = CUTPLANE_GRID_EDGE_WEIGHTS;
    spec.smoothness = CUTPLANE_SMOOTHNESS_LINEAR, spec.weight = 20, spec.truncate = 3;
    const cutplane_volume_u8 volume = {costs, sizeof costs, 0, 0, 0};
    const cutplane_plane_f32 read[] = {{weights[0], PIXELS, 0}, {weights[1], PIXELS, 0}};
    const cutplane_output_u16 output = {labels, PIXELS, 0};
    cutplane_report report = CUTPLANE_REPORT_INIT;
    cutplane_grid *grid;
    OK(cutplane_grid_init_u8_i16(&grid, &spec, grid_memory, sizeof grid_memory, &error));
    OK(cutplane_grid_set_costs_u8(grid, &volume, &error));
    OK(cutplane_grid_set_edge_weights(grid, &read[0], &read[1], &error));
    OK(cutplane_grid_solve(grid, NULL, &output, &report, &error));
    CHECK(report.status == CUTPLANE_OPTIMAL && streamed.bound <= report.objective && report.bound <= streamed.objective);

    const cutplane_plane_u16 chosen = {labels, PIXELS, 0};
    cutplane_stereo_outputs outputs = CUTPLANE_STEREO_OUTPUTS_INIT;
    outputs.disparity.data = disparities, outputs.disparity.length = PIXELS;
    memset(disparities, 0, sizeof disparities);
    OK(cutplane_stereo_refine_u8(stereo, &left, &right, &chosen, &outputs, &error));
    CHECK(fabsf(disparities[PIXELS / 2 + WIDTH / 2] - SHIFT) < 0.3f);
    labels[5] = LABELS;
    REFUSED(cutplane_stereo_refine_u8(stereo, &left, &right, &chosen, &outputs, &error), CUTPLANE_ERROR_ARGUMENT, "outside");
    CHECK(error.index == 5);
}

int main(void) {
    for (size_t i = 0; i < sizeof texture; i++) texture[i] = (uint8_t)random_below(256);
    cutplane_stereo_spec spec = CUTPLANE_STEREO_SPEC_INIT;
    spec.width = WIDTH, spec.height = HEIGHT, spec.labels = WIDTH + 1, spec.window = WINDOW;
    spec.focal_length = 60, spec.baseline = 0.1f;
    cutplane_stereo *stereo;
    size_t bytes;
    REFUSED(cutplane_stereo_bytes(&spec, &bytes, &error), CUTPLANE_ERROR_SIZE, "wider than the image");
    spec.labels = LABELS;
    OK(cutplane_stereo_bytes(&spec, &bytes, &error));
    REFUSED(cutplane_stereo_init(&stereo, &spec, memory, bytes - 1, &error), CUTPLANE_ERROR_MEMORY, "window");
    CHECK(error.needed == bytes && bytes < sizeof memory);
    OK(cutplane_stereo_init(&stereo, &spec, memory + 1, bytes, &error));

    cutplane_stereo_outputs outputs = CUTPLANE_STEREO_OUTPUTS_INIT;
    outputs.disparity.data = disparities, outputs.depth.data = depths;
    outputs.disparity.length = PIXELS, outputs.depth.length = PIXELS - 1;
    cutplane_report report = CUTPLANE_REPORT_INIT;
    REFUSED(cutplane_stereo_solve_u8(stereo, &left, &right, NULL, &outputs, &report, &error), CUTPLANE_ERROR_BUFFER, "short");
    REFUSED(cutplane_stereo_solve_u8(stereo, &left, NULL, NULL, &outputs, &report, &error), CUTPLANE_ERROR_POINTER, "right");
    CHECK(disparities[0] == 0);
    outputs.depth.length = PIXELS;
    OK(cutplane_stereo_solve_u8(stereo, &left, &right, NULL, &outputs, &report, &error));
    CHECK(report.status == CUTPLANE_CONVERGED && 0 < report.bound && report.bound < report.objective);
    for (size_t y = 0; y < HEIGHT; y++) {
        CHECK(isinf(disparities[y * WIDTH + 1]) && isnan(depths[y * WIDTH + 1]));
        CHECK(fabsf(disparities[y * WIDTH + 20] - SHIFT) < 0.3f && fabsf(depths[y * WIDTH + 20] - 2) < 0.2f);
    }
    rows_equal(stereo, report);
    a_whole_grid_lies_within(stereo, report);
    return 0;
}

/* Grids row by row from C, beside the whole grid. */
#include <math.h>

#include "check.h"

enum { WIDTH = 7, HEIGHT = 9, LABELS = 3, ROW = WIDTH * LABELS, CELLS = WIDTH * HEIGHT };

static uint8_t memory[CUTPLANE_GRID_STREAM_BYTES(WIDTH, LABELS, HEIGHT, CUTPLANE_U8, CUTPLANE_I32)
                      + CUTPLANE_GRID_STREAM_EDGE_WEIGHT_BYTES(WIDTH, HEIGHT)];
static uint8_t whole_memory[CUTPLANE_GRID_BYTES(WIDTH, HEIGHT, LABELS, CUTPLANE_U8, CUTPLANE_I32)
                            + CUTPLANE_GRID_EDGE_WEIGHT_BYTES(WIDTH, HEIGHT)];
static uint8_t costs[HEIGHT * ROW];
static float weights[CELLS];

int main(void) {
    for (size_t i = 0; i < COUNT(costs); i++) costs[i] = (uint8_t)random_below(256);
    for (size_t i = 0; i < CELLS; i++) weights[i] = (float)random_below(33);
    cutplane_grid_spec spec = CUTPLANE_GRID_SPEC_INIT;
    spec.width = WIDTH, spec.height = HEIGHT, spec.labels = LABELS, spec.weight = 20;
    spec.flags = CUTPLANE_GRID_EDGE_WEIGHTS, spec.max_edge_weight = 32;

    const cutplane_volume_u8 volume = {costs, sizeof costs, 0, 0, 0};
    const cutplane_plane_f32 all = {weights, CELLS, 0};
    cutplane_report whole = CUTPLANE_REPORT_INIT, report = CUTPLANE_REPORT_INIT;
    cutplane_grid *grid;
    OK(cutplane_grid_init_u8(&grid, &spec, whole_memory, sizeof whole_memory, &error));
    OK(cutplane_grid_set_costs_u8(grid, &volume, &error));
    OK(cutplane_grid_set_edge_weights(grid, &all, &all, &error));
    OK(cutplane_grid_solve(grid, NULL, NULL, &whole, &error));

    cutplane_grid_stream *stream;
    for (size_t window = 1, bytes; window <= HEIGHT; window++) {
        OK(cutplane_grid_stream_bytes(&spec, window, CUTPLANE_U8, &bytes, &error));
        REFUSED(cutplane_grid_stream_init_u8(&stream, &spec, window, 3, memory, bytes - 1, &error), CUTPLANE_ERROR_MEMORY, "window");
        CHECK(error.needed == bytes && bytes <= sizeof memory);
        OK(cutplane_grid_stream_init_u8(&stream, &spec, window, 3, memory, bytes, &error));
        size_t next = 0, done;
        uint16_t labels[WIDTH];
        for (size_t y = 0; y < HEIGHT; y++) {
            const cutplane_volume_u8 row = {costs + y * ROW, ROW, 0, 0, 0};
            const cutplane_plane_f32 edges = {weights + y * WIDTH, WIDTH, 0};
            REFUSED(cutplane_grid_stream_push_u8(stream, &row, NULL, &edges, NULL, &error), CUTPLANE_ERROR_POINTER, "weights");
            OK(cutplane_grid_stream_push_u8(stream, &row, NULL, &edges, &edges, &error));
            for (;; next++) {
                OK(cutplane_grid_stream_pop(stream, labels, WIDTH, &done, &error));
                if (done == CUTPLANE_NO_INDEX) break;
                CHECK(done == next && (y == HEIGHT - 1 || done + window - 1 == y));
            }
        }
        REFUSED(cutplane_grid_stream_push_u8(stream, &volume, NULL, NULL, NULL, &error), CUTPLANE_ERROR_STATE, "a row too many");
        OK(cutplane_grid_stream_report(stream, &report, &error));
        CHECK(next == HEIGHT && report.bound <= whole.objective && whole.bound <= report.objective && report.gap < 0.5);
    }
    OK(cutplane_grid_stream_reset(stream, &error));
    OK(cutplane_grid_stream_report(stream, &report, &error));
    CHECK(report.status == CUTPLANE_LIMIT && isinf(report.objective));
    return 0;
}

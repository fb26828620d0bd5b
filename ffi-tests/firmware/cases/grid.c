/* Smooths noisy stripes, in integers. */
#include "case.h"

enum { WIDTH = 32, HEIGHT = 32, LABELS = 8 };

WORKSPACE(CUTPLANE_GRID_BYTES(WIDTH, HEIGHT, LABELS, CUTPLANE_U8, CUTPLANE_I16));
static uint8_t costs[HEIGHT * WIDTH * LABELS];
static uint16_t labels[HEIGHT * WIDTH];

void run(void) {
    for (size_t i = 0; i < COUNT(costs); i++) {
        size_t x = i / LABELS % WIDTH, y = i / LABELS / WIDTH;
        costs[i] = (uint8_t)(random_below(60) + (i % LABELS == (x + y) / 9 ? 0 : 20));
    }
    cutplane_grid_spec spec = CUTPLANE_GRID_SPEC_INIT;
    spec.width = WIDTH;
    spec.height = HEIGHT;
    spec.labels = LABELS;
    spec.weight = 20;
    const cutplane_volume_u8 volume = {ALL(costs), 0, 0, 0};
    const cutplane_output_u16 output = {ALL(labels), 0};
    cutplane_grid *grid;
    CALL(cutplane_grid_init_u8_i16(&grid, &spec, MEMORY, &error));
    CALL(cutplane_grid_set_costs_u8(grid, &volume, &error));
    SOLVE(cutplane_grid_solve(grid, &budget, &output, &report, &error));
    record_report(CUTPLANE_OPTIMAL, 0);
    RECORD(labels);
}

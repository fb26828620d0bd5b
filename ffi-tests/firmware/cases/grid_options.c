/* Integer grids give the host's bits with any smoothness, width, mask, edge weights and limit on work. */
#include "case.h"

enum { WIDTH = 11, HEIGHT = 19, LABELS = 4, CELLS = WIDTH * HEIGHT };

WORKSPACE(CUTPLANE_GRID_BYTES(WIDTH, HEIGHT, LABELS, CUTPLANE_U16, CUTPLANE_I64) +
          CUTPLANE_GRID_EDGE_WEIGHT_BYTES(WIDTH, HEIGHT) + CUTPLANE_GRID_TABLE_BYTES(LABELS, CUTPLANE_I64));
static uint16_t costs[CELLS * LABELS], cells[CELLS], labels[CELLS];
static float weights[CELLS], table[LABELS * LABELS];

static void solve(int32_t smoothness, int32_t messages, uint64_t flags) {
    for (size_t i = 0; i < COUNT(costs); i++) costs[i] = (uint16_t)random_below(200);
    for (size_t i = 0; i < COUNT(table); i++) table[i] = (float)random_below(4);
    for (int i = 0; i < CELLS; i++) {
        weights[i] = (float)random_below(9) / 8;
        cells[i] = random_below(9) ? CUTPLANE_CELL_FREE : random_below(2) ? CUTPLANE_CELL_MASKED : 1;
    }
    cutplane_grid_spec spec = {sizeof spec, WIDTH, HEIGHT, LABELS, smoothness, messages, 25, 2, NULL, 0, flags, 1, 1, 4};
    if (smoothness == CUTPLANE_SMOOTHNESS_TABLE) spec.table = table, spec.table_length = COUNT(table);
    const cutplane_volume_u16 volume = {ALL(costs), 0, 0, 0};
    const cutplane_plane_u16 states = {ALL(cells), 0};
    const cutplane_plane_f32 plane = {ALL(weights), 0};
    const cutplane_output_u16 output = {ALL(labels), 0};
    cutplane_grid *grid;
    CALL(cutplane_grid_init_u16(&grid, &spec, MEMORY, &error));
    CALL(cutplane_grid_set_costs_u16(grid, &volume, &error));
    CALL(cutplane_grid_set_cells(grid, &states, &error));
    if (flags) CALL(cutplane_grid_set_edge_weights(grid, &plane, &plane, &error));
    for (budget.work = 500; budget.work <= 50000; budget.work *= 10) {
        SOLVE(cutplane_grid_solve(grid, &budget, &output, &report, &error));
        record_report(budget.work == 500 ? CUTPLANE_LIMIT : report.status, 0);
        RECORD(labels);
    }
}

void run(void) {
    for (int32_t smoothness = CUTPLANE_SMOOTHNESS_POTTS; smoothness <= CUTPLANE_SMOOTHNESS_TABLE; smoothness++) {
        for (int32_t messages = CUTPLANE_I16; messages <= CUTPLANE_I64; messages *= 2) {
            solve(smoothness, messages, 0);
            solve(smoothness, messages, CUTPLANE_GRID_EDGE_WEIGHTS);
        }
    }
}

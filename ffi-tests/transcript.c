/* Solves seeded problems with every kernel, and prints the answers to the last bit. .ci/aarch64
 * compares the text with the host's, whose kernels the Rust tests compare with brute force. */
#include <math.h>

#include "check.h"

enum { SIDE = 40, LABELS = 20, CELLS = SIDE * SIDE, ENTRIES = CELLS * LABELS };

static uint8_t memory[4 << 20], bytes[ENTRIES];
static uint16_t words[ENTRIES], labels[CELLS];
static float floats[ENTRIES], table[LABELS * LABELS];
static double doubles[ENTRIES];

/* Small fractions, which every processor makes alike. */
static void draw(size_t count) {
    for (size_t i = 0; i < count; i++) {
        words[i] = (uint16_t)random_below(1000);
        bytes[i] = (uint8_t)(words[i] / 4);
        doubles[i] = floats[i] = (float)(words[i] + 1) / 7;
    }
}

static void print_hash(const void *data, size_t length) {
    uint32_t hash = 2166136261u;
    for (size_t i = 0; i < length; i++) hash = (hash ^ ((const uint8_t *)data)[i]) * 16777619u;
    printf(" %08lx\n", (unsigned long)hash);
}

static void print(const char *name, cutplane_report report, const void *answer, size_t length) {
    CHECK(report.bound <= report.objective);
    printf("%s %s %a %a %lu", name, cutplane_status_name(report.status), report.objective, report.bound,
           (unsigned long)report.work);
    print_hash(answer, length);
}

static void windows(void) {
    cutplane_stereo_spec spec = CUTPLANE_STEREO_SPEC_INIT;
    spec.width = LABELS + random_below(LABELS), spec.height = 1 + random_below(SIDE), spec.labels = 1 + random_below(LABELS);
    spec.window = 1 + random_below(SIDE), spec.channels = 1 + random_below(4), spec.min_disparity = -(int32_t)random_below(4);
    const size_t cells = spec.width * spec.height, shift = spec.channels * random_below(3);
    draw(ENTRIES);
    const cutplane_volume_u16 left = {words, ENTRIES, 0, 0, 0}, right = {words + shift, ENTRIES - shift, 0, 0, 0};
    cutplane_stereo_outputs outputs = CUTPLANE_STEREO_OUTPUTS_INIT;
    outputs.disparity.data = floats, outputs.disparity.length = cells;
    cutplane_report report = CUTPLANE_REPORT_INIT;
    cutplane_stereo *stereo;
    OK(cutplane_stereo_init(&stereo, &spec, memory, sizeof memory, &error));
    OK(cutplane_stereo_solve_u16(stereo, &left, &right, NULL, &outputs, &report, &error));
    print("stereo", report, floats, cells * sizeof *floats);

    cutplane_grid_spec grid = CUTPLANE_GRID_SPEC_INIT;
    grid.width = spec.width, grid.height = spec.height, grid.labels = spec.labels;
    grid.smoothness = (int32_t)random_below(3), grid.weight = 1 + random_below(40), grid.truncate = 2;
    cutplane_grid_stream *stream;
    OK(cutplane_grid_stream_init_u8(&stream, &grid, spec.window, CUTPLANE_AUTO, memory, sizeof memory, &error));
    for (size_t y = 0, next = 0, done; y < grid.height; y++) {
        const cutplane_volume_u8 row = {bytes + y * grid.width * grid.labels, grid.width * grid.labels, 0, 0, 0};
        OK(cutplane_grid_stream_push_u8(stream, &row, NULL, NULL, NULL, &error));
        do OK(cutplane_grid_stream_pop(stream, labels + next * grid.width, grid.width, &done, &error));
        while (done == next && ++next < grid.height);
    }
    OK(cutplane_grid_stream_report(stream, &report, &error));
    print("grid stream", report, labels, cells * sizeof *labels);
}

static void grid(int32_t costs, int32_t messages, int32_t smoothness, int weighted) {
    cutplane_grid_spec spec = CUTPLANE_GRID_SPEC_INIT;
    spec.width = 1 + random_below(SIDE), spec.height = 1 + random_below(SIDE),
    spec.labels = 2 + random_below(LABELS - 1);
    spec.messages = messages, spec.smoothness = smoothness;
    spec.weight = 5 + random_below(20), spec.truncate = 1 + random_below(messages == CUTPLANE_I16 ? 2 : 5);
    spec.flags = CUTPLANE_GRID_CONFIDENCE | (weighted ? CUTPLANE_GRID_EDGE_WEIGHTS : 0);
    if (smoothness == CUTPLANE_SMOOTHNESS_TABLE) spec.table = table, spec.table_length = spec.labels * spec.labels;
    const size_t cells = spec.width * spec.height, entries = cells * spec.labels;
    for (size_t i = 0; i < spec.table_length; i++) table[i] = (float)random_below(6);
    draw(entries);

    cutplane_grid *solver;
    if (costs == CUTPLANE_U8) {
        const cutplane_volume_u8 volume = {bytes, entries, 0, 0, 0};
        OK(cutplane_grid_init_u8(&solver, &spec, memory, sizeof memory, &error));
        if (spec.labels > 3 && weighted) {
            const cutplane_volume_u8 right = {bytes + 1, entries - 1, 0, 0, 0};
            OK(cutplane_grid_set_stereo_costs(solver, &volume, &right, 3, 60, &error));
        } else {
            OK(cutplane_grid_set_costs_u8(solver, &volume, &error));
        }
    } else if (costs == CUTPLANE_U16) {
        const cutplane_volume_u16 volume = {words, entries, spec.width, 1, cells};
        OK(cutplane_grid_init_u16(&solver, &spec, memory, sizeof memory, &error));
        OK(cutplane_grid_set_costs_u16(solver, &volume, &error));
    } else {
        const cutplane_volume_f32 volume = {floats, entries, 0, 0, 0};
        floats[entries - 1] = INFINITY;
        OK(cutplane_grid_init_f32(&solver, &spec, memory, sizeof memory, &error));
        OK(cutplane_grid_set_costs_f32(solver, &volume, &error));
    }
    if (weighted) {
        const cutplane_plane_f32 right = {floats, cells, 0}, down = {floats + cells, cells, 0};
        const cutplane_plane_u16 states = {words, cells, 0};
        for (size_t i = 0; i < 2 * cells; i++) floats[i] = (float)random_below(9) / 8;
        for (size_t i = 0; i < cells; i++)
            words[i] = random_below(20) ? CUTPLANE_CELL_FREE : i % 2 ? CUTPLANE_CELL_MASKED : 0;
        OK(cutplane_grid_set_edge_weights(solver, &right, &down, &error));
        OK(cutplane_grid_set_cells(solver, &states, &error));
    }

    cutplane_budget budget = CUTPLANE_BUDGET_INIT;
    cutplane_report report = CUTPLANE_REPORT_INIT;
    const cutplane_output_u16 answer = {labels, cells, 0};
    const cutplane_output_f32 margins = {floats, cells, 0};
    budget.iterations = 3;
    OK(cutplane_grid_solve(solver, &budget, &answer, &report, &error));
    OK(cutplane_grid_confidence(solver, &margins, &error));
    for (size_t i = 0; i < cells; i++) floats[cells + i] = labels[i];
    print("grid", report, floats, 2 * cells * sizeof *floats);
}

/* Two labels take max-flow. The stop falls anywhere in the solve. */
static void segmentation(size_t neighbours, size_t count, int has_scores) {
    cutplane_grid_spec spec = CUTPLANE_GRID_SPEC_INIT;
    spec.width = 1 + random_below(10), spec.height = 1 + random_below(SIDE), spec.labels = count;
    spec.neighbours = neighbours, spec.depth = neighbours % 4 ? 1 + random_below(3) : 1;
    spec.weight = 200 / neighbours, spec.flags = CUTPLANE_GRID_EDGE_WEIGHTS;
    const size_t cells = spec.width * spec.height * spec.depth;
    draw(cells * count);
    const cutplane_volume_u8 costs = {bytes, cells * count, 0, 0, 0};
    const cutplane_volume_i8 scores = {(const int8_t *)bytes, cells * count, 0, 0, 0};
    const cutplane_volume_u16 guide = {words, cells, 0, 0, 0};
    const cutplane_output_u16 answer = {labels, cells, 0};
    cutplane_budget budget = CUTPLANE_BUDGET_INIT;
    cutplane_report report = CUTPLANE_REPORT_INIT;
    cutplane_grid *solver;
    OK((has_scores ? cutplane_grid_init_f32 : cutplane_grid_init_u8)(&solver, &spec, memory, sizeof memory, &error));
    OK(has_scores ? cutplane_grid_set_scores_i8(solver, &scores, 0.7f, &error)
                  : cutplane_grid_set_costs_u8(solver, &costs, &error));
    OK(cutplane_grid_set_guide_u16(solver, &guide, 1, 0, &error));
    budget.work = random_below(60) * cells * count;
    OK(cutplane_grid_solve(solver, &budget, &answer, &report, &error));
    print("segmentation", report, labels, cells * sizeof *labels);
}

/* A graph with each kind of edge, under each family of methods; a chain; projections; an allocation; a bundle. */
#define SOLVERS(real, costs, f)                                                                                        \
    static void graphs_##f(size_t count) {                                                                             \
        const cutplane_graph_method_##f *methods[] = {cutplane_graph_method_trws_##f(), cutplane_graph_method_mplp_##f(),                \
                                                cutplane_graph_method_adlp_##f(), cutplane_graph_method_smooth_##f(),              \
                                                cutplane_graph_method_auto_##f()};                                           \
        const cutplane_potential_##f kinds[] = {cutplane_potential_potts_##f(), cutplane_potential_linear_##f(3),      \
                                                cutplane_potential_quadratic_##f(2), cutplane_potential_table_##f(0)}; \
        cutplane_graph_spec spec = CUTPLANE_GRAPH_SPEC_INIT;                                                           \
        cutplane_graph_##f *graph;                                                                                     \
        cutplane_graph_reserve_variables(&spec, 12, count);                                                            \
        cutplane_graph_reserve_edges(&spec, 24);                                                                       \
        cutplane_graph_reserve_tables(&spec, 1, count *count);                                                         \
        draw(LABELS *LABELS);                                                                                          \
        OK(cutplane_graph_init_##f(&graph, &spec, memory, sizeof memory, &error));                                     \
        OK(cutplane_graph_add_variables_##f(graph, 12, count, costs, 12 * count, NULL, &error));                       \
        OK(cutplane_graph_add_table_##f(graph, costs, count *count, NULL, &error));                                    \
        for (uint32_t edge = 0; edge < 24; edge++) {                                                                   \
            const uint32_t scope[] = {edge / 2, (edge / 2 + 1 + random_below(11)) % 12};                               \
            OK(cutplane_graph_add_factor_##f(graph, scope, 2, kinds[edge % 4], edge % 4 == 3 ? 1 : 20, NULL, &error)); \
        }                                                                                                              \
        for (size_t method = 0; method < COUNT(methods); method++) {                                                   \
            cutplane_budget budget = CUTPLANE_BUDGET_INIT;                                                             \
            cutplane_report report = CUTPLANE_REPORT_INIT;                                                             \
            budget.work = 300000;                                                                                      \
            OK(cutplane_graph_reset_##f(graph, &error));                                                              \
            OK(cutplane_graph_solve_##f(graph, methods[method], NULL, &budget, labels, 12, &report, &error));          \
            print("graph", report, labels, 12 * sizeof *labels);                                                       \
        }                                                                                                              \
    }                                                                                                                  \
                                                                                                                       \
    static void chain_##f(size_t count) {                                                                              \
        cutplane_chain_spec_##f spec = CUTPLANE_CHAIN_SPEC_INIT;                                                       \
        spec.labels = count, spec.transitions = costs, spec.transitions_length = count * count;                        \
        cutplane_report report = CUTPLANE_REPORT_INIT;                                                                 \
        draw(100 * count);                                                                                             \
        OK(cutplane_chain_decode_##f(&spec, costs, 100 * count, labels, 100, memory, sizeof memory, &report, &error)); \
        print("chain", report, labels, 100 * sizeof *labels);                                                          \
    }                                                                                                                  \
                                                                                                                       \
    static void projections_##f(size_t length) {                                                                       \
        cutplane_project_problem_##f box = {sizeof box, {costs + length, length},     {costs + 2 * length, length},    \
                                            {NULL, 0},  {costs + 3 * length, length}, 100,                             \
                                            100};                                                                      \
        cutplane_project_outcome result = CUTPLANE_PROJECT_OUTCOME_INIT;                                                 \
        draw(4 * length);                                                                                              \
        OK(cutplane_project_box_##f(&box, costs, costs, NULL, length, NULL, &result, &error));                         \
        OK(cutplane_project_simplex_##f(costs + length, length, 100, NULL, &result, &error));                          \
        OK(cutplane_project_l1_ball_##f(costs + 2 * length, length, 100, NULL, &result, &error));                      \
        OK(cutplane_project_trim_##f(costs + 3 * length, length, 100, NULL, &result, &error));                         \
        printf("project");                                                                                             \
        print_hash(costs, 4 * length * sizeof(real));                                                                  \
    }                                                                                                                  \
                                                                                                                       \
    static void allocation_##f(size_t entries) {                                                                       \
        const real lower = 0, upper = 1;                                                                               \
        const cutplane_allocation_spec spec = {sizeof spec, 1 + random_below(16), entries};                            \
        cutplane_allocation_problem_##f problem = CUTPLANE_ALLOCATION_PROBLEM_INIT;                                    \
        cutplane_allocation_##f *allocation;                                                                           \
        cutplane_report report = CUTPLANE_REPORT_INIT;                                                                 \
        real *demands = costs + 16 * entries, *answer = demands + 32;                                                  \
        problem.coefficients = costs, problem.coefficients_length = spec.rows * entries;                               \
        problem.row_weights.data = demands + 16, problem.row_weights.length = spec.rows;                               \
        problem.lower.data = &lower, problem.upper.data = &upper, problem.lower.length = problem.upper.length = 1;     \
        draw(16 * entries + 32);                                                                                       \
        OK(cutplane_allocation_init_##f(&allocation, &spec, memory, sizeof memory, &error));                           \
        OK(cutplane_allocation_solve_##f(allocation, &problem, demands, spec.rows, NULL, answer, entries, &report,     \
                                         &error));                                                                     \
        print("allocation", report, answer, entries * sizeof(real));                                                   \
    }                                                                                                                  \
                                                                                                                       \
    static void bundle_##f(size_t dimension) {                                                                         \
        cutplane_bundle_spec_##f spec = CUTPLANE_BUNDLE_SPEC_INIT;                                                     \
        cutplane_bundle_##f *bundle;                                                                                   \
        cutplane_report report = CUTPLANE_REPORT_INIT;                                                                 \
        real *slope = costs + dimension;                                                                               \
        spec.dimension = dimension, spec.capacity = 8, spec.lambda = 0.125;                                            \
        draw(dimension);                                                                                               \
        OK(cutplane_bundle_init_bmrm_##f(&bundle, &spec, memory, sizeof memory, &error));                              \
        for (int cut = 0; cut < 20; cut++) {                                                                           \
            cutplane_question_##f question;                                                                            \
            real value = 0;                                                                                            \
            OK(cutplane_bundle_ask_##f(bundle, &question, &error));                                                    \
            for (size_t i = 0; i < dimension; i++) {                                                                   \
                slope[i] = question.point[i] < costs[i] / 16 ? -1 : 1;                                                 \
                value += slope[i] * (question.point[i] - costs[i] / 16);                                               \
            }                                                                                                          \
            OK(cutplane_bundle_tell_##f(bundle, CUTPLANE_REPLY_VALUE, value, slope, dimension, &error));               \
        }                                                                                                              \
        OK(cutplane_bundle_report_##f(bundle, NULL, slope, dimension, &report, &error));                               \
        print("bundle", report, slope, dimension * sizeof(real));                                                      \
    }
SOLVERS(float, floats, f32)
SOLVERS(double, doubles, f64)

int main(void) {
    puts(cutplane_instructions());
    for (int trial = 0; trial < 24; trial++) windows();
    for (int32_t costs = CUTPLANE_U8; costs <= CUTPLANE_F32; costs *= 2)
        for (int32_t messages = CUTPLANE_I16; messages <= CUTPLANE_I64; messages *= 2)
            for (int variant = 0; variant < 16; variant++) grid(costs, messages, variant % 4, variant / 4 % 2);
    for (size_t variant = 0, kinds[] = {4, 8, 6, 18, 26}; variant < 40; variant++)
        segmentation(kinds[variant % 5], 2 + variant / 5 % 2, variant >= 20);
    for (size_t count = 2; count <= LABELS; count += 3) graphs_f32(count), graphs_f64(count);
    for (size_t count = 1; count <= 70; count += 3) chain_f32(count), chain_f64(count);
    for (size_t count = 1; count < 200; count += 1 + count / 4) allocation_f32(count), allocation_f64(count);
    for (size_t length = 1; length < 3000; length += 1 + length / 2) {
        projections_f32(length), projections_f64(length);
        bundle_f32(length), bundle_f64(length);
    }
    return 0;
}

/* Every method against brute force, and budgets. */
#include "graph.h"

enum { CELLS = 9, LABELS = 3 };

/* A 3x3 grid. A negative weight frustrates it, as the diagonals make triangles. */
static void build(uint64_t flags, real weight, const real *costs) {
    const cutplane_lattice lattice = lattice_of(3, 3, 1, 8);
    const real weights[] = {weight, weight / 2, 0};
    set_up(spec_of(CELLS, LABELS, 20, flags));
    OK(GRAPH(add_variables, CELLS, LABELS, costs, CELLS * LABELS, NULL));
    OK(GRAPH(add_lattice, 0, &lattice, POTENTIAL(potts)(), weights, NULL));
}

static const real *random_costs(void) {
    static real costs[CELLS * LABELS];
    for (size_t i = 0; i < COUNT(costs); i++) costs[i] = (real)random_below(64) / 16;
    return costs;
}

static double brute_force(int choices) {
    uint16_t trial[CELLS + 1] = {0};
    double best = INFINITY;
    while (trial[CELLS] == 0) {
        best = fmin(best, energy_of(trial, CELLS));
        for (int cell = 0; ++trial[cell] == choices; cell++) trial[cell] = 0;
    }
    return best;
}

static void methods_bracket_the_optimum(void) {
    const TYPED(graph_method) *methods[] = {METHOD(auto), METHOD(trws), METHOD(diffusion), METHOD(star), METHOD(mplp)};
    cutplane_budget budget = CUTPLANE_BUDGET_INIT;
    budget.iterations = 2000;
    for (int trial = 0; trial < 8; trial++) {
        const int is_frustrated = trial % 2;
        build(0, is_frustrated ? -2 : 0.5, random_costs());
        const double best = brute_force(LABELS);
        for (size_t i = 0; i < COUNT(methods); i++) {
            OK(TYPED(graph_reset)(graph, &error));
            OK(GRAPH(solve, methods[i], NULL, &budget, ALL(labels), &report));
            CHECK(report.bound <= best && best <= report.objective && report.objective == energy_of(ALL(labels)));
            CHECK(report.iterations > 0 && (is_frustrated || (report.objective == best && report.gap < 0.05)));
        }
    }
}

static int32_t after_three_iterations(void *calls, const cutplane_report *progress) {
    ++*(int *)calls;
    return progress->iterations >= 3;
}

static void solves_stop_and_resume(void) {
    int calls = 0;
    cutplane_budget budget = CUTPLANE_BUDGET_INIT;
    build(0, -2, random_costs());
    OK(GRAPH(solve, METHOD(diffusion), NULL, NULL, ALL(labels), &report));
    const cutplane_report whole = report;

    OK(TYPED(graph_reset)(graph, &error));
    budget.stop = after_three_iterations;
    budget.context = &calls;
    OK(GRAPH(solve, METHOD(diffusion), NULL, &budget, ALL(labels), &report));
    CHECK(report.status == CUTPLANE_LIMIT && report.iterations == 3 && calls >= 3);
    budget.stop = NULL;
    budget.work = 100;
    while (report.status == CUTPLANE_LIMIT) OK(GRAPH(solve, METHOD(diffusion), NULL, &budget, ALL(labels), &report));
    CHECK(report.objective == whole.objective && report.bound == whole.bound && report.iterations == whole.iterations);
}

static void a_start_is_the_first_answer(void) {
    uint16_t start[CELLS] = {2, 0, 1, 1, 2, 0, 0, 1, 2};
    cutplane_budget budget = CUTPLANE_BUDGET_INIT;
    budget.work = 0;
    build(0, 0.5, random_costs());
    OK(GRAPH(set_start, ALL(start)));
    const double given = energy_of(ALL(start));
    REFUSED(GRAPH(set_start, start, CELLS - 1), CUTPLANE_ERROR_BUFFER, "label");
    start[0] = 0, start[4] = LABELS;
    REFUSED_AT(GRAPH(set_start, ALL(start)), CUTPLANE_ERROR_ARGUMENT, "label", 4);
    OK(GRAPH(solve, METHOD(auto), NULL, &budget, ALL(labels), &report));
    CHECK(report.objective == given && labels[0] == 2 && optimum() == brute_force(LABELS));
}

static void two_labels_take_one_cut(void) {
    const cutplane_lattice lattice = lattice_of(3, 3, 1, 8);
    const real weights[] = {0.5, 0.25, 0};
    set_up(spec_of(CELLS, 2, 20, 0));
    OK(GRAPH(add_variables, CELLS, 2, random_costs(), CELLS * 2, NULL));
    OK(GRAPH(add_lattice, 0, &lattice, POTENTIAL(potts)(), weights, NULL));
    for (uint32_t cell = 0; cell < CELLS; cell++) {
        CHECK(optimum() == brute_force(2) && report.iterations <= 1);
        OK(GRAPH(clamp, cell, !labels[cell]));
    }
}

static void flags_take_effect(void) {
    const real *costs = random_costs();
    build(0, -2, costs);
    OK(GRAPH(solve, METHOD(trws), NULL, NULL, ALL(labels), &report));
    const cutplane_report usual = report;
    build(CUTPLANE_GRAPH_BASELINE, -2, costs);
    OK(GRAPH(solve, METHOD(trws), NULL, NULL, ALL(labels), &report));
    CHECK(report.objective == usual.objective && report.bound == usual.bound && report.work == usual.work);
    REFUSED(GRAPH(set_label_ids, 0, LIST(uint32_t, 1, 2, 3)), CUTPLANE_ERROR_STATE, "label ids");

    build(CUTPLANE_GRAPH_LEAN, -2, costs);
    REFUSED(GRAPH(solve, METHOD(mplp), NULL, NULL, ALL(labels), &report), CUTPLANE_ERROR_STATE, "lean");
    OK(GRAPH(solve, METHOD(trws), NULL, NULL, ALL(labels), &report));
    CHECK(fabs(report.bound - usual.bound) < 1e-2 * fabs(usual.bound));
}

/* Two detections for nine tracks, so most take the last label, a miss. */
static void assignment_is_exact(void) {
    cutplane_graph_spec spec = spec_of(CELLS, LABELS, 0, 0);
    cutplane_graph_reserve_choices(&spec, LABELS - 1, CELLS);
    set_up(spec);
    OK(GRAPH(add_variables, CELLS, LABELS, random_costs(), CELLS * LABELS, NULL));
    for (uint32_t label = 0; label < LABELS - 1; label++) {
        cutplane_choice claims[CELLS];
        for (uint32_t track = 0; track < CELLS; track++) claims[track] = (cutplane_choice){track, label};
        OK(GRAPH(add_at_most_one, ALL(claims), NULL));
    }
    OK(GRAPH(solve, METHOD(assignment), NULL, NULL, ALL(labels), &report));
    CHECK(report.status == CUTPLANE_OPTIMAL && report.objective == brute_force(LABELS));
}

/* A ring of five that wants neighbours to differ. One pair cannot, but the LP does not see that. */
static void build_ring(size_t spare) {
    const cutplane_graph_spec spec = spec_of(5, 2, 5, 0);
    const cutplane_edge ring[] = {{0, 1}, {1, 2}, {2, 3}, {3, 4}, {4, 0}};
    size_t bytes;
    OK(TYPED(graph_bytes)(&spec, &bytes, &error));
    OK(TYPED(graph_init)(&graph, &spec, memory, bytes + spare, &error));
    OK(GRAPH(add_variables, 5, 2, NULL, 0, NULL));
    OK(GRAPH(add_edges, ALL(ring), POTENTIAL(potts)(), REALS(-1.5), NULL));
}

static void tightening_closes_the_gap_in_spare_memory(void) {
    build_ring(1 << 16);
    OK(GRAPH(solve, METHOD(mplp), NULL, NULL, ALL(labels), &report));
    CHECK(report.status == CUTPLANE_CONVERGED && report.objective == -6 && report.bound <= -7.5);
    OK(GRAPH(solve_tightened, METHOD(mplp), NULL, NULL, ALL(labels), &report));
    CHECK(report.status == CUTPLANE_OPTIMAL && report.objective == -6);
    build_ring(1 << 16);
    CHECK(optimum() == -6);

    build_ring(0);
    OK(GRAPH(solve_tightened, METHOD(mplp), NULL, NULL, ALL(labels), &report));
    CHECK(report.degraded && report.objective == -6 && report.bound <= -7.5);
    REFUSED(GRAPH(solve_tightened, NULL, NULL, NULL, ALL(labels), &report), CUTPLANE_ERROR_POINTER, "method");
}

int main(void) {
    methods_bracket_the_optimum();
    solves_stop_and_resume();
    a_start_is_the_first_answer();
    two_labels_take_one_cut();
    flags_take_effect();
    assignment_is_exact();
    tightening_closes_the_gap_in_spare_memory();
    return 0;
}

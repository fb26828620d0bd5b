/* Calls on a graph. Its twin uses the baseline instructions. */
#include "graph_build.h"

/* The last solve, for the next one to resume. */
static size_t last_method;

static void add_many(void) {
    size_t count = pick(24), kind = pick(4);
    bool has_begun = begin_bulk();
    while (count--) (kind == 3 || (kind == 2 && !pick(3)) ? add_choices : add_factor)();
    end_bulk(has_begun);
}

static void resume(void) {
    const API(graph_method) *(*const methods[])(void) = {
        API(graph_method_auto), API(graph_method_trws), API(graph_method_diffusion), API(graph_method_star),
        API(graph_method_mplp), API(graph_method_assignment), API(graph_method_adlp), API(graph_method_aplp),
        API(graph_method_smooth), API(graph_method_smooth_cyclic), API(graph_method_smooth_stochastic),
        API(graph_method_smooth_greedy), API(graph_method_fista), API(graph_method_gradient),
        API(graph_method_subgradient), API(graph_method_auto)};
    const API(graph_method) *method = methods[last_method % COUNT(methods)]();
    __typeof__(API(graph_solve)) *call = last_method & 16 ? API(graph_solve_tightened) : API(graph_solve);
    cutplane_budget budget = short_budget();
    cutplane_report report = CUTPLANE_REPORT_INIT, other = CUTPLANE_REPORT_INIT;
    size_t length = about(variable_count);
    uint16_t *labels = ARRAY(uint16_t, length), *again = ARRAY(uint16_t, length);
    NOTE("method %zu\n", last_method), note_graph();
    rewind_stop();
    if (!ACCEPTS(call(twins[0], method, NULL, &budget, labels, length, &report, &error))) return;

    Sum answer = cost_of(labels);
    if (report.bound <= 0 && 0 <= report.objective) answer.size += least_sizes();
    check_report(&report, &budget, USUAL_GAP, answer, best_known(labels));
    CHECK(report.objective == INFINITY || lower(answer) < ceiling);
    rewind_stop();
    CHECK(!call(twins[1], method, NULL, &budget, again, length, &other, NULL));
    check_same_report(&report, &other);
    CHECK(!memcmp(labels, again, length * sizeof *labels));
}

static void solve(void) {
    last_method = pick(2) ? pick(32) : 0;
    resume();
}

static size_t label_count(void) {
    size_t counts[3];
    CHECK(!API(graph_counts)(twins[0], &counts[0], &counts[1], &counts[2], NULL));
    CHECK(counts[0] == variable_count && counts[2] == factor_count);
    return counts[1];
}

static void read_beliefs(void) {
    size_t count = label_count(), length = about(count);
    REAL *beliefs = ARRAY(REAL, length);
    if (BOTH(twins, API(graph_beliefs)(it, beliefs, length, &error)))
        while (count--) CHECK(beliefs[count] >= 0);
}

static void read_marginals(void) {
    size_t count = label_count(), length = about(count), tuples = 0;
    if (!ACCEPTS(API(graph_tuple_count)(twins[0], &tuples, &error)) || tuples > 10000) return;
    tuples = about(tuples);
    REAL *shares = ARRAY(REAL, length), *joint = ARRAY(REAL, tuples);
    cutplane_marginals summary = CUTPLANE_MARGINALS_INIT;
    if (!BOTH(twins, API(graph_marginals)(it, shares, length, joint, tuples, &summary, &error))) return;
    CHECK(summary.lower_bound <= upper(best_known((uint16_t[MAX_VARIABLES]){0})));
    CHECK(summary.violation >= 0 && !isnan(summary.objective) && !isnan(summary.upper_bound));
    while (count--) CHECK(0 <= shares[count] && shares[count] <= 1.001);
}

static void evaluate(void) {
    uint16_t *labels = ARRAY(uint16_t, variable_count);
    for (size_t index = 0; index < variable_count; index++) labels[index] = wild(pick(variables[index].labels));
    double objective;
    if (!ACCEPTS(API(graph_objective)(twins[0], labels, variable_count, &objective, &error))) return;
    Sum cost = cost_of(labels);
    long double most = upper(cost) + 100 * EPSILON * cost.size + 1e-30;
    CHECK(lower(cost) <= objective && (objective <= most || (objective == INFINITY && most >= ceiling)));
}

static void set_start(void) {
    size_t length = about(variable_count);
    uint16_t *labels = ARRAY(uint16_t, length);
    for (size_t index = 0; index < length; index++)
        labels[index] = index < variable_count ? wild(pick(variables[index].labels)) : 0;
    (void)BOTH(twins, API(graph_set_start)(it, labels, length, &error));
}

static int32_t take_text(void *pieces, const char *text, size_t length) {
    CHECK(!memchr(text, 0, length));
    return !--*(size_t *)pieces;
}

/* The twin is left out, since a dump changes nothing. */
static void dump(void) {
    size_t pieces = 1 + pick(64);
    CHECK(ACCEPTS(API(graph_dump)(twins[0], take_text, &pieces, &error)) == (pieces > 0) || error.index != SIZE_MAX);
}

static void reset(void) { CHECK(BOTH(twins, API(graph_reset)(it, &error))); }

static void clear(void) {
    CHECK(BOTH(twins, API(graph_clear)(it, &error)));
    variable_count = table_count = factor_count = last_method = 0, ceiling = INFINITY;
}

static bool set_up(void) {
    spec = (cutplane_graph_spec)CUTPLANE_GRAPH_SPEC_INIT;
    spec.flags = wild(ONE_OF(size_t, CUTPLANE_GRAPH_LABEL_IDS, 0, CUTPLANE_GRAPH_LABEL_IDS | CUTPLANE_GRAPH_LEAN));
    size_t labels = wild(ONE_OF(size_t, 2, 3, 2, 3, 4, 1, 9, 19)), count = MAX_VARIABLES - pick(MAX_VARIABLES), bytes;
    cutplane_graph_reserve_variables(&spec, wild(count), labels);
    cutplane_graph_reserve_edges(&spec, wild(32 - pick(33)));
    cutplane_graph_reserve_factors(&spec, wild(16 - pick(17)), wild(MAX_ARITY - pick(MAX_ARITY)));
    cutplane_graph_reserve_choices(&spec, wild(16 - pick(17)), wild(MAX_ARITY - pick(MAX_ARITY)));
    cutplane_graph_reserve_tables(&spec, wild(48 - pick(49)), wild(16));
    cutplane_graph_reserve_sparse_tables(&spec, wild(16 - pick(17)), wild(3), wild(4));
    if (rarely()) *ONE_OF(size_t *, &spec.labels, &spec.members, &spec.messages, &spec.entries, &spec.arity) = pick(32);
    if (!ACCEPTS(API(graph_bytes)(&spec, &bytes, &error)) || bytes > 1 << 18) return false;
    if (spec.variables > MAX_VARIABLES || spec.max_labels >= MAX_LABELS) return false;
    if (spec.factors > MAX_FACTORS || spec.tables > MAX_TABLES) return false;

    size_t given = about(bytes + (pick(2) ? pick(256) << pick(8) : 1 << 17)), offset = pick(64);
    NOTE("flags %zu, %zu spare bytes\n", (size_t)spec.flags, given - bytes);
    if (!ACCEPTS(API(graph_init)(&twins[0], &spec, workspace(given, offset), given, &error))) {
        CHECK(given < bytes);
        return false;
    }
    spec.flags |= CUTPLANE_GRAPH_BASELINE;
    CHECK(!API(graph_init)(&twins[1], &spec, workspace(given, offset), given, NULL));
    variable_count = table_count = factor_count = last_method = 0, ceiling = INFINITY;
    return true;
}

void TYPED(graph_calls)(void) {
    if (!set_up()) return;
    void (*calls[])(void) = {add_variables, add_many, solve, resume, add_factor, add_choices, add_edges, add_lattice,
                             set_costs, set_ids, clamp, release, set_table, set_weights, set_ceiling, read_beliefs,
                             read_marginals, evaluate, dump, reset, clear, add_many, solve, add_variables, set_start};
    add_variables();
    for (size_t count = 0; count < 32 && has_input(); count++) calls[pick(COUNT(calls))]();
    solve();
}

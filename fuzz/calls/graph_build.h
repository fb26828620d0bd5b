/* The calls that add to a graph or change it. What one accepts goes into the shadow. */
#include "graph_shadow.h"

static API(graph) *twins[2];
static cutplane_graph_spec spec;

static uint32_t any_variable(void) { return wild(pick(variable_count)); }
static size_t labels_of(uint32_t variable) { return variable < variable_count ? variables[variable].labels : 2; }

static void add_variables(void) {
    size_t count = about(1 + pick(6)), labels = about(spec.max_labels - (pick(3) ? 0 : pick(spec.max_labels)));
    size_t length = about(count * labels);
    REAL *costs = NUMBERS(REAL, length);
    uint32_t first;
    if (!BOTH(twins, API(graph_add_variables)(it, count, labels, costs, length, &first, &error))) return;
    CHECK(first == variable_count && first + count <= spec.variables && (!length || length == count * labels));
    for (; count--; variable_count++) {
        Variable *added = &variables[variable_count];
        *added = (Variable){.labels = labels, .clamp = NO_CLAMP};
        for (size_t label = 0; label < labels; label++)
            added->ids[label] = label, added->costs[label] = length ? *costs++ : 0;
    }
}

static void set_costs(void) {
    uint32_t variable = any_variable();
    size_t length = about(labels_of(variable) + pick(2) * labels_of(variable + 1));
    REAL *costs = NUMBERS(REAL, length);
    if (!BOTH(twins, API(graph_set_costs)(it, variable, costs, length, &error))) return;
    for (size_t done = 0; done < length; done += variables[variable++].labels) {
        CHECK(variable < variable_count && done + variables[variable].labels <= length);
        memcpy(variables[variable].costs, costs + done, variables[variable].labels * sizeof *costs);
    }
}

static void set_ids(void) {
    uint32_t variable = any_variable();
    size_t length = about(labels_of(variable)), step = 1 + pick(22), id = pick(23);
    uint32_t *ids = ARRAY(uint32_t, length);
    for (size_t label = 0; label < length; label++) ids[label] = wild((id + label * step) % 23);
    if (BOTH(twins, API(graph_set_label_ids)(it, variable, ids, length, &error)))
        memcpy(variables[variable].ids, ids, length * sizeof *ids);
}

static void clamp(void) {
    uint32_t variable = any_variable(), label = wild(pick(labels_of(variable)));
    if (BOTH(twins, API(graph_clamp)(it, variable, label, &error))) variables[variable].clamp = label;
}

static void release(void) {
    uint32_t variable = any_variable();
    if (BOTH(twins, API(graph_release)(it, variable, &error))) variables[variable].clamp = NO_CLAMP;
}

static void add_table_for(const Factor *factor) {
    size_t length = 1, arity = factor->arity, rows = pick(6), start = pick(256);
    for (size_t member = 0; member < arity; member++) length *= labels_of(factor->scope[member]);
    if (factor->kind == SPARSE && rows < length) length = rows;
    if ((length = about(length)) > 400) return;
    REAL *costs = NUMBERS(REAL, length), otherwise = 0;
    uint16_t *tuples = NULL;
    bool is_added;
    if (factor->kind == SPARSE) {
        tuples = ARRAY(uint16_t, length * arity), otherwise = number();
        for (size_t row = 0; row < length; row++)
            for (size_t member = 0, rest = start + 7 * row; member < arity; member++) {
                size_t labels = labels_of(factor->scope[member]);
                tuples[row * arity + member] = wild(rest % labels), rest /= labels;
            }
        is_added = BOTH(twins, API(graph_add_sparse_table)(it, arity, tuples, length * arity, costs, length, otherwise,
                                                           NULL, &error));
    } else {
        is_added = start % 2 ? BOTH(twins, API(graph_add_table)(it, costs, length, NULL, &error))
                             : BOTH(twins, API(graph_borrow_table)(it, costs, length, NULL, &error));
    }
    if (is_added) tables[table_count++] = (Table){length, arity, costs, otherwise, tuples};
}

static void set_table(void) {
    uint32_t number_of = wild(pick(table_count));
    Table *table = number_of < table_count ? &tables[number_of] : &(Table){0};
    size_t length = table->tuples ? pick(table->length + 1) : about(table->length);
    REAL *costs = NUMBERS(REAL, length), otherwise = number();
    if (table->tuples) {
        if (!BOTH(twins, API(graph_set_sparse_table)(it, number_of, table->tuples, length * table->arity, costs, length,
                                                     otherwise, &error)))
            return;
        memcpy(table->costs, costs, length * sizeof *costs), table->otherwise = otherwise;
    } else if (BOTH(twins, API(graph_set_table)(it, number_of, costs, length, &error)) ||
               BOTH(twins, API(graph_set_borrowed_table)(it, number_of, costs, length, &error))) {
        CHECK(length == table->length);
        table->costs = costs;
    }
}

/* Its members differ, unless the input says otherwise. */
static Factor any_factor(Kind kind) {
    Factor factor = {.kind = kind, .arity = about(2), .weight = 1};
    if (kind == TABLE || kind >= SPARSE) factor.arity = ONE_OF(size_t, 2, 2, 3, 2, 3, 4, 1, 0, MAX_ARITY);
    for (size_t member = 0, next = pick(variable_count); member < factor.arity; member++) {
        factor.scope[member] = wild(variable_count ? next % variable_count : 0);
        if (kind >= AT_MOST_ONE) factor.chosen[member] = wild(pick(labels_of(factor.scope[member])));
        next += 1 + pick((variable_count - !!variable_count) / (factor.arity - (factor.arity > 1)));
    }
    if (kind == LINEAR || kind == QUADRATIC) factor.truncate = number();
    if (kind == TABLE || kind == SPARSE) {
        if (pick(4) < 3) add_table_for(&factor);
        factor.table = wild(table_count - 1);
    }
    return factor;
}

static API(potential) potential_of(Factor factor) {
    switch (factor.kind) {
    case POTTS: return API(potential_potts)();
    case ID_POTTS: return API(potential_id_potts)();
    case LINEAR: return API(potential_linear)(factor.truncate);
    case QUADRATIC: return API(potential_quadratic)(factor.truncate);
    case TABLE: return API(potential_table)(factor.table);
    default: return API(potential_sparse_table)(factor.table);
    }
}

static void keep_factor(Factor factor) {
    CHECK(factor_count < spec.factors);
    factors[factor_count++] = factor;
}

static void keep_edge(Factor factor, uint32_t first, uint32_t second, REAL weight) {
    factor.arity = 2, factor.scope[0] = first, factor.scope[1] = second, factor.weight = weight;
    keep_factor(factor);
}

static void add_factor(void) {
    Factor factor = any_factor(pick(2) ? pick(AT_MOST_ONE) : TABLE);
    factor.weight = pick(2) ? number() : 1;
    uint32_t *scope = memcpy(ARRAY(uint32_t, factor.arity), factor.scope, factor.arity * sizeof *scope);
    if (BOTH(twins, API(graph_add_factor)(it, scope, factor.arity, potential_of(factor), factor.weight, NULL, &error)))
        keep_factor(factor);
}

static void add_choices(void) {
    Factor factor = any_factor(AT_MOST_ONE + pick(2));
    cutplane_choice *choices = ARRAY(cutplane_choice, factor.arity);
    for (size_t member = 0; member < factor.arity; member++)
        choices[member] = (cutplane_choice){factor.scope[member], factor.chosen[member]};
    if (factor.kind == AT_MOST_ONE ? BOTH(twins, API(graph_add_at_most_one)(it, choices, factor.arity, NULL, &error))
                                   : BOTH(twins, API(graph_add_exactly_one)(it, choices, factor.arity, NULL, &error)))
        keep_factor(factor);
}

static void add_edges(void) {
    Factor factor = any_factor(pick(AT_MOST_ONE));
    size_t count = pick(8), length = about(pick(2) ? count : 1);
    cutplane_edge *edges = ARRAY(cutplane_edge, count);
    for (size_t edge = 0; edge < count; edge++) {
        Factor ends = any_factor(POTTS);
        edges[edge] = (cutplane_edge){ends.scope[0], ends.scope[1]};
    }
    REAL *weights = NUMBERS(REAL, length);
    if (BOTH(twins, API(graph_add_edges)(it, edges, count, potential_of(factor), weights, length, NULL, &error)))
        for (size_t edge = 0; edge < count; edge++)
            keep_edge(factor, edges[edge].first, edges[edge].second, weights[length == 1 ? 0 : edge]);
}

static void add_lattice(void) {
    Factor factor = any_factor(pick(AT_MOST_ONE));
    cutplane_lattice box = CUTPLANE_LATTICE_INIT;
    box.width = wild(1 + pick(4)), box.height = wild(1 + pick(3)), box.depth = wild(1 + pick(2));
    box.neighbours = wild(ONE_OF(size_t, 4, 8, 6, 18, 26));
    uint32_t first = wild(pick(2));
    REAL *weights = NUMBERS(REAL, 3);
    if (!BOTH(twins, API(graph_add_lattice)(it, first, &box, potential_of(factor), weights, NULL, &error))) return;
    int cells = box.width * box.height * box.depth, width = box.width, height = box.height;
    int max_axes = box.neighbours <= 6 ? 1 : box.neighbours == 26 ? 3 : 2;
    for (int a = 0; a < cells; a++)
        for (int b = a + 1; b < cells; b++) {
            int x = abs(a % width - b % width), y = abs(a / width % height - b / width % height);
            int z = b / width / height - a / width / height;
            if ((x | y | z) == 1 && x + y + z <= max_axes) keep_edge(factor, first + a, first + b, weights[x + y + z - 1]);
        }
}

static void set_weights(void) {
    uint32_t first = wild(pick(factor_count));
    size_t length = pick(4);
    REAL *weights = NUMBERS(REAL, length);
    if (BOTH(twins, API(graph_set_weights)(it, first, weights, length, &error)))
        for (size_t index = 0; index < length; index++) factors[first + index].weight = weights[index];
}

static void set_ceiling(void) {
    double given = number();
    if (BOTH(twins, API(graph_set_ceiling)(it, given, &error))) ceiling = given;
}

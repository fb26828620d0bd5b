/* The size query, the size macros, and memory of any alignment. */
#include "graph.h"

static size_t bytes_of(cutplane_graph_spec spec) {
    size_t bytes;
    OK(TYPED(graph_bytes)(&spec, &bytes, &error));
    return bytes;
}

/* Spread over the powers of two, since a macro could fail at either end. */
static size_t any_size(unsigned bits) { return random_below(1u << random_below(bits + 1)); }

static void macros_cover_the_query(void) {
    for (int trial = 0; trial < 50000; trial++) {
        size_t variables = any_size(12), most = 1 + any_size(10), edges = any_size(12);
        uint64_t flags = random_below(16) & (CUTPLANE_GRAPH_LABEL_IDS | CUTPLANE_GRAPH_LEAN);
        cutplane_graph_spec spec = spec_of(variables, most, edges, flags);
        size_t bytes = CUTPLANE_GRAPH_BYTES(variables, most, real);
        bytes += flags & CUTPLANE_GRAPH_LEAN ? CUTPLANE_GRAPH_LEAN_EDGE_BYTES(edges, most, real)
                                             : CUTPLANE_GRAPH_EDGE_BYTES(edges, most, real);
        for (uint32_t calls = random_below(4); calls > 0; calls--) {
            size_t count = any_size(8), arity = any_size(7), entries = any_size(10);
            switch (random_below(4)) {
            case 0:
                cutplane_graph_reserve_factors(&spec, count, arity);
                bytes += CUTPLANE_GRAPH_FACTOR_BYTES(count, arity, most, real);
                break;
            case 1:
                cutplane_graph_reserve_choices(&spec, count, arity);
                bytes += CUTPLANE_GRAPH_CHOICE_BYTES(count, arity, most, real);
                break;
            case 2:
                cutplane_graph_reserve_tables(&spec, count, entries);
                bytes += CUTPLANE_GRAPH_TABLE_BYTES(count, entries, real);
                break;
            default:
                cutplane_graph_reserve_sparse_tables(&spec, count, arity, entries);
                bytes += CUTPLANE_GRAPH_SPARSE_TABLE_BYTES(count, arity, entries, real);
            }
        }
        CHECK(bytes_of(spec) <= bytes);
    }
}

static void reserving_adds_up_totals(void) {
    cutplane_graph_spec spec = spec_of(100, 4, 180, 0);
    cutplane_graph_reserve_factors(&spec, 20, 3);
    cutplane_graph_reserve_choices(&spec, 2, 7);
    cutplane_graph_reserve_tables(&spec, 1, 64);
    cutplane_graph_reserve_sparse_tables(&spec, 2, 3, 5);
    cutplane_graph_reserve_variables(&spec, 10, 2);
    CHECK(spec.variables == 110 && spec.max_labels == 4 && spec.labels == 420 && spec.factors == 202);
    CHECK(spec.choices == 2 && spec.arity == 7 && spec.members == 434 && spec.messages == 1694);
    CHECK(spec.tables == 3 && spec.entries == 74 && spec.tuple_labels == 30);
    CHECK(spec_of(100, 4, 180, CUTPLANE_GRAPH_LEAN).messages == 720);
}

static void any_alignment_gives_the_same_answer(void) {
    const cutplane_lattice lattice = lattice_of(4, 4, 1, 4);
    const cutplane_graph_spec spec = spec_of(16, 3, 24, 0);
    const real weights[] = {2.5, 0, 0};
    const size_t bytes = bytes_of(spec);
    real costs[16 * 3];
    uint16_t first_labels[16];
    cutplane_report first = CUTPLANE_REPORT_INIT;
    for (size_t i = 0; i < COUNT(costs); i++) costs[i] = (real)random_below(100) / 8;

    for (size_t offset = 0; offset < 16; offset++) {
        uint8_t *start = memory + 64 + offset, filler = (uint8_t)(17 * offset);
        memset(memory, filler, sizeof memory);
        REFUSED(TYPED(graph_init)(&graph, &spec, start, bytes - 1, &error), CUTPLANE_ERROR_MEMORY, "small");
        CHECK(error.needed == bytes);
        OK(TYPED(graph_init)(&graph, &spec, start, bytes, &error));
        OK(GRAPH(add_variables, 16, 3, ALL(costs), NULL));
        OK(GRAPH(add_lattice, 0, &lattice, POTENTIAL(potts)(), weights, NULL));
        OK(GRAPH(solve, METHOD(auto), NULL, NULL, ALL(labels), &report));
        if (offset == 0) {
            first = report;
            memcpy(first_labels, labels, sizeof first_labels);
        }
        CHECK(report.objective == first.objective && report.bound == first.bound && report.work == first.work);
        CHECK(report.iterations > 0 && memcmp(first_labels, labels, sizeof first_labels) == 0);
        for (int i = 0; i < 64; i++) CHECK(start[-1 - i] == filler && start[bytes + i] == filler);
    }
}

#define BAD_SPEC(change, code, word)                                                          \
    do {                                                                                      \
        cutplane_graph_spec spec = spec_of(2, 2, 1, 0);                                       \
        size_t bytes;                                                                         \
        change;                                                                               \
        REFUSED(TYPED(graph_bytes)(&spec, &bytes, &error), code, word);                       \
        REFUSED(TYPED(graph_init)(&graph, &spec, memory, sizeof memory, &error), code, word); \
    } while (0)

static void bad_specs_leave_the_memory_alone(void) {
    const cutplane_graph_spec valid = spec_of(2, 2, 1, 0);
    set_up(valid);
    OK(GRAPH(add_variables, 1, 2, REALS(7, 5), NULL));
    BAD_SPEC(spec.max_labels = 65535, CUTPLANE_ERROR_SIZE, "65534");
    BAD_SPEC(spec.variables = SIZE_MAX, CUTPLANE_ERROR_SIZE, "capacity");
    BAD_SPEC(cutplane_graph_reserve_edges(&spec, SIZE_MAX / 2 + 1), CUTPLANE_ERROR_SIZE, "capacity");
    BAD_SPEC(cutplane_graph_reserve_tables(&spec, 2, SIZE_MAX / 2 + 1), CUTPLANE_ERROR_SIZE, "capacity");
    BAD_SPEC(spec.flags = 1u << 20, CUTPLANE_ERROR_ARGUMENT, "flag");
    BAD_SPEC(spec.flags = (uint64_t)1 << 32, CUTPLANE_ERROR_ARGUMENT, "flag");
    BAD_SPEC(spec.struct_size += 8, CUTPLANE_ERROR_ARGUMENT, "struct_size");
    BAD_SPEC((spec.struct_size = 0, cutplane_graph_reserve_edges(&spec, 1)), CUTPLANE_ERROR_ARGUMENT, "struct_size");
    cutplane_graph_reserve_edges(NULL, 1);
    REFUSED(TYPED(graph_bytes)(&valid, NULL, &error), CUTPLANE_ERROR_POINTER, "size");
    REFUSED(TYPED(graph_init)(NULL, &valid, memory, sizeof memory, &error), CUTPLANE_ERROR_POINTER, "handle");
    REFUSED(TYPED(graph_init)(&graph, NULL, memory, sizeof memory, &error), CUTPLANE_ERROR_POINTER, "spec");
    REFUSED(TYPED(graph_init)(&graph, &valid, NULL, sizeof memory, &error), CUTPLANE_ERROR_POINTER, "memory");
    REFUSED(TYPED(graph_init)(&graph, &valid, memory, 0, &error), CUTPLANE_ERROR_MEMORY, "small");
    CHECK(error.needed == bytes_of(valid) && optimum() == 5);
}

/* Under valgrind this shows any use of memory that was never written, and forbidden labels make NaNs. */
static void unwritten_memory_gives_the_same_answer(void) {
    enum { SIDE = 4, LABELS = 5, CELLS = SIDE * SIDE };
    const cutplane_lattice lattice = lattice_of(SIDE, SIDE, 1, 8);
    const cutplane_graph_spec spec = spec_of(CELLS, LABELS, 4 * CELLS, 0);
    uint8_t unwritten[1 << 16];
    real costs[CELLS * LABELS];
    double found[2];
    for (size_t i = 0; i < COUNT(costs); i++) costs[i] = i % 7 == 3 ? INFINITY : (real)random_below(1000) / 300;
    for (int run = 0; run < 2; run++) {
        OK(TYPED(graph_init)(&graph, &spec, run ? unwritten : memory, sizeof unwritten, &error));
        OK(GRAPH(add_variables, CELLS, LABELS, ALL(costs), NULL));
        OK(GRAPH(add_lattice, 0, &lattice, POTENTIAL(potts)(), (const real[]){-1, 1, 1}, NULL));
        OK(GRAPH(clamp, 5, 0));
        found[run] = optimum();
    }
    CHECK(found[0] == found[1]);
}

int main(void) {
    macros_cover_the_query();
    reserving_adds_up_totals();
    any_alignment_gives_the_same_answer();
    bad_specs_leave_the_memory_alone();
    unwritten_memory_gives_the_same_answer();
    return 0;
}

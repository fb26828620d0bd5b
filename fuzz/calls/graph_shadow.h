/* A graph as its accepted calls describe it. */
#include "oracle.h"

enum { MAX_VARIABLES = 16, MAX_LABELS = 20, MAX_FACTORS = 64, MAX_TABLES = 64, MAX_ARITY = 6 };
enum { MAX_LABELLINGS = 1024, NO_CLAMP = MAX_LABELS };
typedef enum { POTTS, TABLE, LINEAR, QUADRATIC, ID_POTTS, SPARSE, AT_MOST_ONE, EXACTLY_ONE } Kind;

typedef struct {
    size_t labels, clamp;
    REAL costs[MAX_LABELS];
    uint32_t ids[MAX_LABELS];
} Variable;

typedef struct {
    size_t length, arity;
    REAL *costs, otherwise;
    /* Null in a dense table. */
    const uint16_t *tuples;
} Table;

typedef struct {
    Kind kind;
    size_t arity;
    uint32_t table, scope[MAX_ARITY], chosen[MAX_ARITY];
    REAL weight, truncate;
} Factor;

static Variable variables[MAX_VARIABLES];
static Table tables[MAX_TABLES];
static Factor factors[MAX_FACTORS];
static size_t variable_count, table_count, factor_count;
static double ceiling;

/* The tuple's place in a sparse table, or the table's length. */
static size_t find_tuple(const Table *table, const uint16_t *tuple) {
    size_t row = 0;
    while (row < table->length && memcmp(table->tuples + row * table->arity, tuple, 2 * table->arity)) row++;
    return row;
}

static REAL entry(const Factor *factor, const uint16_t *labels) {
    uint16_t tuple[MAX_ARITY] = {0};
    size_t index = 0, taken = 0;
    for (size_t member = 0; member < factor->arity; member++) {
        tuple[member] = labels[factor->scope[member]];
        index = index * variables[factor->scope[member]].labels + tuple[member];
        taken += tuple[member] == factor->chosen[member];
    }
    REAL distance = fmin(abs(tuple[0] - tuple[1]), factor->truncate);
    const Table *table = &tables[factor->table % MAX_TABLES];
    switch (factor->kind) {
    case POTTS: return tuple[0] != tuple[1];
    case ID_POTTS: return variables[factor->scope[0]].ids[tuple[0]] != variables[factor->scope[1]].ids[tuple[1]];
    case LINEAR: return distance;
    case QUADRATIC: return distance * distance;
    case TABLE: return table->costs[index];
    case SPARSE: return (index = find_tuple(table, tuple)) < table->length ? table->costs[index] : table->otherwise;
    case AT_MOST_ONE: return taken <= 1 ? 0 : INFINITY;
    default: return taken == 1 ? 0 : INFINITY;
    }
}

/* Without the ceiling. */
static Sum cost_of(const uint16_t *labels) {
    Sum sum = ZERO;
    for (size_t index = 0; index < variable_count; index++) {
        const Variable *variable = &variables[index];
        CHECK(labels[index] < variable->labels);
        if (variable->clamp != NO_CLAMP && variable->clamp != labels[index]) return FORBIDDEN;
        sum = plus(sum, 1, variable->costs[labels[index]]);
    }
    for (size_t index = 0; index < factor_count && !is_forbidden(sum); index++)
        sum = plus(sum, factors[index].weight, entry(&factors[index], labels));
    return sum;
}

static long double size_of_least(const REAL *costs, size_t length, long double weight, long double least) {
    for (size_t index = 0; index < length; index++)
        if (isfinite(costs[index])) least = fminl(least, weight * costs[index]);
    return isfinite(least) ? fabsl(least) : 0;
}

/* At least the size of each term's least cost, which the tolerance near 0 counts. */
static long double least_sizes(void) {
    long double size = 0;
    for (const Variable *it = variables; it < variables + variable_count; it++)
        size += size_of_least(it->costs, it->labels, 1, INFINITY);
    for (const Factor *it = factors; it < factors + factor_count; it++) {
        const Table *table = &tables[it->table % MAX_TABLES];
        if (it->kind == TABLE || it->kind == SPARSE) size += size_of_least(table->costs, table->length, it->weight, INFINITY);
        if (it->kind == SPARSE) size += size_of_least(&table->otherwise, 1, it->weight, INFINITY);
        else if (it->kind != TABLE && it->weight < 0) size -= (long double)it->weight * MAX_LABELS * MAX_LABELS;
    }
    return size;
}

/* The best labelling that is surely under the ceiling: among all of them, or if those are too many, among
 * those that differ from `start` in the first variables only. */
static Sum best_known(const uint16_t *start) {
    uint16_t labels[MAX_VARIABLES];
    memcpy(labels, start, variable_count * sizeof *labels);
    Sum best = FORBIDDEN;
    for (size_t count = 0, place = 0; count < MAX_LABELLINGS; count++) {
        best = cheaper(best, cost_of(labels));
        for (place = 0; place < variable_count; place++)
            if ((labels[place] = (labels[place] + 1) % variables[place].labels) != start[place]) break;
        if (place == variable_count) break;
    }
    return upper(best) < ceiling ? best : FORBIDDEN;
}

static void note_graph(void) {
    for (size_t index = 0; index < variable_count; index++) {
        NOTE("variable %zu, clamp %zu:", index, variables[index].clamp);
        for (size_t label = 0; label < variables[index].labels; label++) NOTE(" %.17g", variables[index].costs[label]);
        NOTE("\n");
    }
    for (const Factor *it = factors; it < factors + factor_count; it++) {
        NOTE("factor of kind %d, weight %.17g, truncate %g, table %u:", it->kind, it->weight, it->truncate, it->table);
        for (size_t member = 0; member < it->arity; member++) NOTE(" %u/%u", it->scope[member], it->chosen[member]);
        NOTE("\n");
    }
}

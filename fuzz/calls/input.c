#define _POSIX_C_SOURCE 200112L
#include "input.h"

#include <float.h>

enum { MAX_BLOCKS = 1 << 16, CACHE_LINE = 64 };

cutplane_error error;
bool is_tracing;

static const uint8_t *next, *end;
static bool is_bulk;
static uint64_t generator;
static size_t style, polls, max_polls, block_count;
static void *blocks[MAX_BLOCKS];

void fail(const char *condition, const char *file, int line) {
    fprintf(stderr, "%s:%d: failed: %s\n", file, line, condition);
    abort();
}

bool accepts(int32_t code, const char *call) {
    CHECK(error.code == code && error.message);
    NOTE("%s: %s\n", call, code ? error.message : "ok");
    CHECK(code != CUTPLANE_ERROR_INTERNAL);
    return code == CUTPLANE_OK;
}

void run_input(const uint8_t *bytes, size_t length, void (*calls)(void)) {
    next = bytes, end = bytes + length;
    is_tracing = getenv("CUTPLANE_TRACE");
    calls();
    while (block_count) free(blocks[--block_count]);
}

bool has_input(void) { return next < end; }

size_t pick(size_t count) {
    if (!count) return 0;
    if (!is_bulk) return has_input() ? *next++ % count : 0;
    generator = generator * 6364136223846793005u + 1442695040888963407u;
    return (generator >> 40) % count;
}

/* The fuzzer favours 255, so that is not among them. */
bool rarely(void) { return !is_bulk && pick(256) / 2 == 100; }

size_t about(size_t length) { return rarely() ? ONE_OF(size_t, 0, 1, length + 1, length - !!length) : length; }

size_t wild(size_t value) {
    if (!rarely()) return value;
    size_t power = (size_t)1 << ONE_OF(int, 0, 2, 5, 12, 15, 16, 26, 30, 31, 32, 62, 63);
    return ONE_OF(size_t, power - 2, power - 1, power, power + 1, value + 1);
}

static double bulk_number(void) {
    static const double scales[] = {1, 1, 1e-30, 1e28, 1e-43, 1e6, 1e280, 1e-320};
    double value = style & 1 ? (pick(256) * 256 + pick(256)) / 6553.7 : pick(4), scale = scales[style / 16];
    if (style & 4 && !pick(6)) return INFINITY;
    return (value - (style & 2)) * (style & 8 && pick(8) ? 1 : scale);
}

static double spelled_number(void) {
    size_t kind = pick(256);
    if (kind < 128) return kind % 16;
    if (kind < 192) return (kind - 160.0) / 10;
    if (kind < 208) return INFINITY;
    if (kind < 240) return ldexp(pick(256) - 64.0, ((int)kind - 224) * (int)pick(68));
    double sign = kind % 4 ? 1 : -1;
    return sign * ONE_OF(double, 0, NAN, INFINITY, DBL_MAX, FLT_MAX, 1e290, 9.9e29, 1e50, DBL_MIN, FLT_MIN,
                         DBL_TRUE_MIN, FLT_TRUE_MIN, 0x1p24, 0x1p53, 255, 65535, 1 + FLT_EPSILON, 1e-30, 1e9);
}

double number(void) {
    double value = is_bulk ? bulk_number() : spelled_number();
    NOTE("%.17g ", value);
    return value;
}

void *numbers(size_t length, size_t width) {
    void *values = allocate(length * width);
    bool has_begun = length > 1 && begin_bulk();
    NOTE("{ ");
    for (size_t index = 0; index < length; index++) {
        if (width == sizeof(float)) ((float *)values)[index] = number();
        else ((double *)values)[index] = number();
    }
    NOTE("} ");
    end_bulk(has_begun);
    return values;
}

bool begin_bulk(void) {
    if (is_bulk || (style = pick(256)) >= 128) return false;
    generator = pick(256);
    return is_bulk = true;
}

void end_bulk(bool has_begun) { is_bulk &= !has_begun; }

static void *keep(void *block) {
    CHECK(block && block_count < MAX_BLOCKS);
    return blocks[block_count++] = block;
}

void *allocate(size_t bytes) { return memset(keep(malloc(bytes)), 0xa5, bytes); }

void *workspace(size_t bytes, size_t offset) {
    void *block = NULL;
    CHECK(!posix_memalign(&block, CACHE_LINE, offset + bytes));
    return memset((char *)keep(block) + offset, block_count % 2 ? 0xff : 0x7e, bytes);
}

static int32_t stop(void *context, const cutplane_report *progress) {
    (void)context;
    CHECK(progress->bound <= progress->objective);
    return polls++ >= max_polls;
}

cutplane_budget short_budget(void) {
    cutplane_budget budget = CUTPLANE_BUDGET_INIT;
    size_t kind = pick(8);
    budget.iterations = kind % 4 == 1 ? pick(8) : 60;
    budget.work = kind % 4 == 2 ? pick(256) << pick(6) : 100000;
    if (kind % 4 == 3) budget.stop = stop, max_polls = pick(16);
    if (kind >= 4) budget.gap = ONE_OF(double, 0, 1e-12, 0.1, 0), budget.absolute_gap = pick(4) ? -1 : number();
    if (rarely()) budget.gap = number();
    NOTE("(iterations %zu, work %zu, gaps %g %g, polls %zu) ", (size_t)budget.iterations, (size_t)budget.work,
         budget.gap, budget.absolute_gap, budget.stop ? max_polls : SIZE_MAX);
    return budget;
}

void rewind_stop(void) { polls = 0; }

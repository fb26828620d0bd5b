/* Runs a case, and prints its records and then its figures. It uses no stdio, which would want a heap. */
#include "board.h"
#include "case.h"
#include "meter.h"

cutplane_error error;
cutplane_budget budget = CUTPLANE_BUDGET_INIT;
cutplane_report report = CUTPLANE_REPORT_INIT;

static uint64_t instructions, doubles;
static uint32_t longest_wait, peak_stack, doubles_before;
static const char *callers_stack;
static int is_solving;

static void print(const char *name, uint64_t value) {
    char digits[24] = {0}, *first = digits + sizeof digits - 2;
    *first = '\n';
    do *--first = (char)('0' + value % 10);
    while (value /= 10);
    *--first = ' ';
    board_print(name);
    board_print(first);
}

void check(int holds, const char *text) {
    if (holds) return;
    board_print(text);
    board_print(" failed; last error: ");
    print(error.message ? error.message : "none", (uint64_t)error.code);
    board_exit(1);
}

static void count_lap(void) {
    uint32_t wait = lap();
    instructions += wait;
    if (is_solving && wait > longest_wait) longest_wait = wait;
}

static int32_t poll(void *context, const cutplane_report *progress) {
    (void)context, (void)progress;
    count_lap();
    return 0;
}

void enter(int is_solve) {
    is_solving = is_solve;
    callers_stack = __builtin_dwarf_cfa();
    doubles_before = double_calls;
    paint_stack();
    lap();
}

void leave(int32_t code, const char *text) {
    count_lap();
    uint32_t depth = stack_depth(callers_stack);
    if (depth > peak_stack) peak_stack = depth;
    doubles += double_calls - doubles_before;
    check(code == CUTPLANE_OK, text);
}

void record(const char *name, const void *object, size_t bytes) {
    uint64_t digest = 14695981039346656037u; /* FNV-1a */
    for (const uint8_t *byte = object; bytes > 0; bytes--) digest = (digest ^ *byte++) * 1099511628211u;
    print(name, digest);
}

/* The script lets a line that starts with ~ differ by 1000 from the host's. The offset spares a sign. */
void record_near(const char *name, double value, double tolerance) {
    const double steps = value / tolerance * 1000 + 1e12;
    CHECK(steps > 0 && steps < 2e12);
    board_print("~");
    print(name, (uint64_t)steps);
}

void record_report(int32_t status, double tolerance) {
    print("status", (uint64_t)report.status);
    CHECK(report.status == status && report.bound <= report.objective);
    if (tolerance > 0) {
        record_near("objective", report.objective, tolerance);
        if (report.bound > -INFINITY) record_near("bound", report.bound, tolerance);
        return;
    }
    print("iterations", report.iterations);
    print("work", report.work);
    RECORD(report.objective);
    RECORD(report.bound);
}

uint32_t random_below(uint32_t limit) {
    static uint32_t state = 1;
    state = state * 1664525u + 1013904223u;
    return (state >> 8) % limit;
}

int main(void) {
    budget.stop = poll;
    run();
    print("# stack", peak_stack);
    print("# instructions", instructions);
    print("# wait", longest_wait);
    print("# doubles", doubles);
    return 0;
}

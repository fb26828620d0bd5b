/* Measures a Cortex-M under QEMU's -icount, where time is a count of instructions. */
#include "meter.h"

#include "case.h"

#define SYSTICK ((volatile uint32_t *)0xe000e010)
enum { CONTROL, RELOAD, CURRENT };
enum { RUN_ON_PROCESSOR_CLOCK = 5, TICK_MASK = 0xffffff, PAINT = 0x5ca1ab1e };
#ifndef INSTRUCTIONS_A_TICK
#define INSTRUCTIONS_A_TICK 40
#endif
/* The length of each wrapper in doubles.S, which is no part of the library's cost. */
enum { WRAPPER_INSTRUCTIONS = 7 };

extern volatile uint32_t stack_bottom[];
volatile uint32_t double_calls;

static void start_clock(void) {
    SYSTICK[RELOAD] = TICK_MASK;
    SYSTICK[CONTROL] = RUN_ON_PROCESSOR_CLOCK;
    uint32_t rounds = 50000;
    lap();
    __asm__ volatile("1: subs %0, #1; bne 1b" : "+r"(rounds) : : "cc", "memory");
    uint32_t counted = lap();
    CHECK(counted > 99900 && counted < 100100);
}

uint32_t lap(void) {
    static uint32_t last_tick, last_calls;
    if (SYSTICK[RELOAD] != TICK_MASK) start_clock();
    uint32_t tick = SYSTICK[CURRENT], calls = double_calls;
    uint32_t all = ((last_tick - tick) & TICK_MASK) * INSTRUCTIONS_A_TICK;
    uint32_t wrappers = (calls - last_calls) * WRAPPER_INSTRUCTIONS;
    last_tick = tick;
    last_calls = calls;
    return all > wrappers ? all - wrappers : 0;
}

void paint_stack(void) {
    uint32_t *in_use;
    __asm__ volatile("mov %0, sp" : "=r"(in_use));
    for (volatile uint32_t *word = stack_bottom; word < in_use; word++) *word = PAINT;
}

uint32_t stack_depth(const char *top) {
    volatile uint32_t *word = stack_bottom;
    while (*word == PAINT) word++;
    return (uint32_t)(top - (const volatile char *)word);
}

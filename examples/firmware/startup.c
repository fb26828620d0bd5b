/* Takes a Cortex-M from reset to main. On a real board, your vendor's start-up code does this. */
#include <stdint.h>
#include <string.h>

#include "board.h"

extern char stack_top[], data_image[], data_start[], data_end[], bss_start[], bss_end[];
extern void (*constructors_start[])(void), (*constructors_end[])(void);
int main(void);

enum { SEMIHOSTING_WRITE = 0x04, SEMIHOSTING_EXIT = 0x20, APPLICATION_EXIT = 0x20026 };

static void semihost(uint32_t operation, const void *argument) {
    register uint32_t r0 __asm__("r0") = operation;
    register const void *r1 __asm__("r1") = argument;
    __asm__ volatile("bkpt 0xab" : "+r"(r0) : "r"(r1) : "memory");
}

void board_print(const char *text) { semihost(SEMIHOSTING_WRITE, text); }

void board_exit(int code) {
    const uint32_t reason[] = {APPLICATION_EXIT, (uint32_t)code};
    for (;;) semihost(SEMIHOSTING_EXIT, reason);
}

void reset(void) {
#ifdef __ARM_FP
    *(volatile uint32_t *)0xe000ed88 |= 0xfu << 20; /* CPACR: switch the FPU on. */
    __asm__ volatile("dsb; isb" ::: "memory");
#endif
    memcpy(data_start, data_image, (size_t)(data_end - data_start));
    memset(bss_start, 0, (size_t)(bss_end - bss_start));
    for (void (**constructor)(void) = constructors_start; constructor != constructors_end; constructor++) (*constructor)();
    board_exit(main());
}

static void fault(void) {
    board_print("fault\n");
    board_exit(2);
}

__attribute__((section(".vectors"), used)) static const struct {
    void *stack;
    void (*reset)(void), (*non_maskable_interrupt)(void), (*hard_fault)(void);
} vectors = {stack_top, reset, fault, fault};

/* The board, for the host and for RISC-V, where picolibc starts the program and prints. */
#include <stdio.h>
#include <stdlib.h>

#include "board.h"
#include "meter.h"

volatile uint32_t double_calls;

void board_print(const char *text) { fputs(text, stdout); }
void board_exit(int code) { exit(code); }
uint32_t lap(void) { return 0; }
void paint_stack(void) {}

uint32_t stack_depth(const char *top) {
    (void)top;
    return 0;
}

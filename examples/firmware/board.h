/* Output and exit, through the debugger or the emulator. */
#ifndef BOARD_H
#define BOARD_H

#ifdef __cplusplus
extern "C" {
#endif

void board_print(const char *text);
void board_exit(int code);

#ifdef __cplusplus
}
#endif

#endif

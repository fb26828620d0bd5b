/* Output and exit, through the debugger or the emulator. */
#ifndef BOARD_H
#define BOARD_H

void board_print(const char *text);
void board_exit(int code);

#endif

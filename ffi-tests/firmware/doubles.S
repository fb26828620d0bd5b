/* Counts the calls to each of ROUTINES, which the linker sends here under --wrap. */
    .syntax unified
    .thumb
    .irp routine, ROUTINES
    .section .text.wrap\routine, "ax"
    .global __wrap_\routine
    .thumb_func
__wrap_\routine:
    push {r0}
    ldr ip, =double_calls
    ldr r0, [ip]
    add r0, #1
    str r0, [ip]
    pop {r0}
    b.w __real_\routine
    .endr

/* A Cortex-M with 160 KB of RAM. These addresses are those of QEMU's mps2-an386. */
MEMORY {
    FLASH (rx) : ORIGIN = 0x00000000, LENGTH = 1024K
    RAM (rw) : ORIGIN = 0x20000000, LENGTH = 160000
}

ENTRY(reset)

SECTIONS {
    .text : { KEEP(*(.vectors)) *(.text*) *(.rodata*) . = ALIGN(8); } > FLASH
    .init_array : { constructors_start = .; KEEP(*(SORT(.init_array*))) constructors_end = .; } > FLASH

    /* The stack comes first, so that an overflow faults and does not overwrite data. */
    .stack (NOLOAD) : { stack_bottom = .; . += 16K; stack_top = .; } > RAM
    .data : { data_start = .; *(.data*) . = ALIGN(8); data_end = .; } > RAM AT > FLASH
    .bss (NOLOAD) : { bss_start = .; *(.bss*) *(COMMON) bss_end = .; } > RAM
    data_image = LOADADDR(.data);

    /* Nothing unwinds. */
    /DISCARD/ : { *(.ARM.exidx*) *(.ARM.extab*) }
}

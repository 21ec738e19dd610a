/* The micro:bit's memory. The MPS2 and MPS3 boards have more at the same addresses. Those with
 * an Armv8-M core start from their secure view of flash, so `flash_start` must be 0x10000000. */
MEMORY
{
  FLASH : ORIGIN = DEFINED(flash_start) ? flash_start : 0, LENGTH = 256K
  RAM   : ORIGIN = 0x20000000, LENGTH = DEFINED(ram_length) ? ram_length : 16K
}

ENTRY(Reset_Handler)
stack_top = ORIGIN(RAM) + LENGTH(RAM);

SECTIONS
{
  .vector_table : { KEEP(*(.vector_table)) } > FLASH
  .text : { *(.text .text.*) } > FLASH
  .rodata : {
    *(.rodata .rodata.*)
    . = ALIGN(4);
    constructors_start = .;
    KEEP(*(.init_array*))
    constructors_end = .;
  } > FLASH
  .ARM.exidx : { *(.ARM.exidx*) } > FLASH
  .data : ALIGN(4) { data_start = .; *(.data .data.*) . = ALIGN(4); data_end = .; } > RAM AT > FLASH
  data_image = LOADADDR(.data);
  .bss : ALIGN(8) { bss_start = .; *(.bss .bss.* COMMON) . = ALIGN(4); bss_end = .; } > RAM
}

/* The micro:bit's memory. The MPS2 and MPS3 boards have more at the same addresses. Those with
 * an Armv8-M core start from their secure view of flash, so `flash_start` must be 0x10000000. */
MEMORY
{
  FLASH : ORIGIN = DEFINED(flash_start) ? flash_start : 0, LENGTH = 256K - 4K
  /* Whole erase pages that no code reaches, for `resume` to save to. */
  SAVED : ORIGIN = ORIGIN(FLASH) + LENGTH(FLASH), LENGTH = 4K
  RAM   : ORIGIN = 0x20000000, LENGTH = 16K
}

/* As offsets into the flash, which is how `embedded-storage` counts. */
_saved_start = ORIGIN(SAVED) - ORIGIN(FLASH);
_saved_end = _saved_start + LENGTH(SAVED);

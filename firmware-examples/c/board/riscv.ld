/* QEMU's `virt` has only RAM. Its first part stands in for flash. */
__flash = 0x80000000;
__flash_size = 256K;
__ram = 0x80100000;
__ram_size = 32K;
__stack_size = 4K;

INCLUDE picolibc.ld

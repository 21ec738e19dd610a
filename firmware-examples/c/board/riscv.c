/* board.h for QEMU's RISC-V board, `virt`. Picolibc brings the start-up code and semihosting. */

#include <semihost.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "board.h"

#define TIME (*(volatile uint64_t *)0x0200bff8)
#define ALARM (*(volatile uint64_t *)0x02004000)
#define UART ((volatile uint8_t *)0x10000000)

enum { CLOCK_HZ = 10000000, TIMER_INTERRUPT = 7 };

void print(const char *text) {
    static int console = -1;
    if (console < 0) console = sys_semihost_open(":tt", SH_OPEN_W);
    sys_semihost_write(console, text, strlen(text));
}

void print_number(const char *before, uint32_t number) {
    char digits[11];
    print(before);
    print(utoa(number, digits, 10));
}

void print_bytes(const char *before, const void *bytes, size_t count) {
    print(before);
    print(" ");
    for (const uint8_t *next = bytes; count > 0; count--, next++) {
        print((char[]){"0123456789abcdef"[*next >> 4], "0123456789abcdef"[*next & 15], 0});
    }
    print("\n");
}

void require(feedline_status status) {
    if (status == FEEDLINE_STATUS_OK) return;
    print(feedline_status_text(status));
    print("\n");
    exit(1);
}

static uint32_t period;

__attribute__((weak)) void SysTick_Handler(void) {}

__attribute__((interrupt, aligned(4))) static void trap(void) {
    uint32_t cause;
    __asm__ volatile("csrr %0, mcause" : "=r"(cause));
    if (cause != (1u << 31 | TIMER_INTERRUPT)) {
        print("fault\n");
        exit(1);
    }
    ALARM += period;
    SysTick_Handler();
}

void board_start_ticks(uint32_t rate_hz) {
    period = CLOCK_HZ / rate_hz;
    ALARM = TIME + period;
    __asm__ volatile("csrs mie, %0\n csrsi mstatus, 8" : : "r"(1 << TIMER_INTERRUPT) : "memory");
}

void board_sleep(void) { __asm__ volatile("wfi" ::: "memory"); }

void board_start_uart(void) {}

void board_send(const uint8_t *bytes, size_t count) {
    while (count--) {
        while (!(UART[5] & 0x20)) continue; /* until it has room */
        UART[0] = *bytes++;
    }
}

uint32_t board_count_instructions(void (*work)(void)) {
    uint32_t start, end;
    __asm__ volatile("csrr %0, minstret" : "=r"(start) : : "memory");
    work();
    __asm__ volatile("csrr %0, minstret" : "=r"(end) : : "memory");
    return end - start;
}

int main(void) {
    __asm__ volatile("csrw mtvec, %0" : : "r"(trap));
    firmware();
    exit(0);
}

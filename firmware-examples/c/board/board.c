#include "board.h"

#include <string.h>

#define REGISTER(address) (*(volatile uint32_t *)(address))
#define SYSTICK_CONTROL REGISTER(0xe000e010)
#define SYSTICK_RELOAD REGISTER(0xe000e014)
#define SYSTICK_VALUE REGISTER(0xe000e018)

#ifdef __ARM_ARCH_6M__
#define CLOCK_HZ 16000000u /* the micro:bit */
#else
#define CLOCK_HZ 25000000u /* the MPS2 */
#endif

/* Semihosting: QEMU does the work when it meets this breakpoint. */
enum { SYS_OPEN = 0x01, SYS_WRITE = 0x05, SYS_EXIT = 0x18 };

static uintptr_t semihost(uintptr_t operation, uintptr_t argument) {
    register uintptr_t r0 __asm__("r0") = operation, r1 __asm__("r1") = argument;
    __asm__ volatile("bkpt 0xab" : "+r"(r0) : "r"(r1) : "memory");
    return r0;
}

static void stop(bool has_succeeded) {
    for (;;) semihost(SYS_EXIT, has_succeeded ? 0x20026 : 0x20023);
}

void print(const char *text) {
    static uintptr_t console;
    if (!console) {
        uintptr_t open[] = {(uintptr_t) ":tt", 4 /* for writing */, 3};
        console = semihost(SYS_OPEN, (uintptr_t)open);
    }
    uintptr_t write[] = {console, (uintptr_t)text, strlen(text)};
    semihost(SYS_WRITE, (uintptr_t)write);
}

void print_number(const char *before, uint32_t number) {
    char digits[11] = {0}, *first = digits + 10;
    do {
        *--first = (char)('0' + number % 10);
    } while (number /= 10);
    print(before);
    print(first);
}

void print_bytes(const char *before, const void *bytes, size_t count) {
    print(before);
    print(" ");
    for (const uint8_t *next = bytes; count > 0;) {
        char line[65] = {0};
        for (char *digit = line; count > 0 && digit < line + 64; count--, next++) {
            *digit++ = "0123456789abcdef"[*next >> 4];
            *digit++ = "0123456789abcdef"[*next & 15];
        }
        print(line);
    }
    print("\n");
}

void require(feedline_status status) {
    if (status == FEEDLINE_STATUS_OK) return;
    print(feedline_status_text(status));
    print("\n");
    stop(false);
}

void board_start_ticks(uint32_t rate_hz) {
    SYSTICK_RELOAD = CLOCK_HZ / rate_hz - 1;
    SYSTICK_VALUE = 0;
    SYSTICK_CONTROL = 7; /* the core's clock, with the interrupt, on */
}

void board_sleep(void) { __asm__ volatile("wfi" ::: "memory"); }

#ifdef __ARM_ARCH_6M__
void board_start_uart(void) {
    REGISTER(0x40002500) = 4; /* ENABLE */
    REGISTER(0x40002008) = 1; /* STARTTX */
}

static void send_byte(uint8_t byte) {
    REGISTER(0x4000211c) = 0; /* TXDRDY */
    REGISTER(0x4000251c) = byte;
    while (!REGISTER(0x4000211c)) continue;
}
#else
void board_start_uart(void) {
    REGISTER(0x40004010) = CLOCK_HZ / 115200; /* BAUDDIV */
    REGISTER(0x40004008) = 1;                 /* CTRL: send */
}

static void send_byte(uint8_t byte) {
    while (REGISTER(0x40004004) & 1) continue; /* STATE: full */
    REGISTER(0x40004000) = byte;
}
#endif

void board_send(const uint8_t *bytes, size_t count) {
    while (count--) send_byte(*bytes++);
}

/* Under QEMU's -icount, SysTick advances by a fixed step for each instruction. */
static uint32_t ticks_of(void (*work)(void)) {
    uint32_t start = SYSTICK_VALUE;
    work();
    return (start - SYSTICK_VALUE) & 0xffffff;
}

static void spin_100000(void) {
    uint32_t rounds = 50000;
    __asm__ volatile(".syntax unified\n1: subs %0, #1\n bne 1b" : "+l"(rounds) : : "cc");
}

uint32_t board_count_instructions(void (*work)(void)) {
    SYSTICK_RELOAD = 0xffffff;
    SYSTICK_VALUE = 0;
    SYSTICK_CONTROL = 5; /* the core's clock, on */
#ifdef COUNT_CYCLES
    /* On a chip, or on an emulator of cycles, a tick is a cycle. */
    return ticks_of(work);
#endif
    uint32_t calibration = ticks_of(spin_100000);
    return (uint32_t)((uint64_t)ticks_of(work) * 100000 / calibration);
}

/* From link.ld. */
extern uint32_t data_start[], data_end[], data_image[], bss_start[], bss_end[], stack_top[];
extern void (*constructors_start[])(void), (*constructors_end[])(void);

void Reset_Handler(void) {
#ifdef __ARM_FP
    REGISTER(0xe000ed88) |= 0xfu << 20; /* turns the FPU on */
    __asm__ volatile("dsb\n isb" ::: "memory");
#endif
    for (volatile uint32_t *to = data_start, *from = data_image; to < data_end;) *to++ = *from++;
    for (volatile uint32_t *word = bss_start; word < bss_end;) *word++ = 0;
    for (void (**each)(void) = constructors_start; each < constructors_end; each++) (*each)();
#ifdef REPORT_STACK
    /* Paints the free RAM, but for this function's own frame, and sees how much paint is left. */
    volatile uint32_t *word = bss_end;
    while (word < (uint32_t *)__builtin_frame_address(0) - 16) *word++ = 0xcccccccc;
    firmware();
    for (word = bss_end; *word == 0xcccccccc;) word++;
    print_number("stack=", (uintptr_t)stack_top - (uintptr_t)word);
#else
    firmware();
#endif
    stop(true);
}

static void fault(void) {
    print("hard fault\n");
    stop(false);
}

__attribute__((weak)) void SysTick_Handler(void) { fault(); }

__attribute__((section(".vector_table"), used)) static const struct {
    uint32_t *stack;
    void (*handlers[15])(void);
} vectors = {stack_top, {Reset_Handler, fault, fault, [14] = SysTick_Handler}};

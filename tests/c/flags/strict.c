/* Firmware that traps unaligned access, and has no C library but these five routines. */

#include "speakers.h"
#include "watch.h"

void *memmove(void *to, const void *from, size_t count) {
    volatile char *target = to;
    const char *source = from;
    for (size_t done = 0; done < count; done++) {
        size_t at = (uintptr_t)to < (uintptr_t)from ? done : count - 1 - done;
        target[at] = source[at];
    }
    return to;
}

/* As newlib's does, it reads whole words wherever they are. */
void *memcpy(void *to, const void *from, size_t count) {
    if (count >= 4) (void)*(const volatile uint32_t *)from;
    return memmove(to, from, count);
}

void *memset(void *to, int byte, size_t count) {
    while (count--) ((volatile char *)to)[count] = (char)byte;
    return to;
}

int memcmp(const void *left, const void *right, size_t count) {
    for (const uint8_t *a = left, *b = right; count--; a++, b++) {
        if (*a != *b) return *a - *b;
    }
    return 0;
}

size_t strlen(const char *text) {
    size_t len = 0;
    while (text[len]) len++;
    return len;
}

static watch_feed watch;
static speakers_feed speakers;

/* A sensor's burst of registers, in which the frame is aligned only as its type asks. */
static struct __attribute__((aligned(4))) {
    int16_t temperature;
    watch_frame frame;
} burst;

void firmware(void) {
    *(volatile uint32_t *)0xe000ed14 |= 8; /* CCR.UNALIGN_TRP */
    __asm__ volatile("dsb\n isb" ::: "memory");
    require(watch_init(&watch));
    require(watch_self_test(&watch));
    require(speakers_init(&speakers));
    require(speakers_self_test(&speakers));

    uint32_t windows = 0;
    for (int16_t count = 0; count < 20000; count++) {
        require(watch_push(&watch, &burst.frame));
        require(speakers_push(&speakers, &(speakers_frame){count}));
        windows += watch_advance(&watch) + speakers_advance(&speakers);
    }
    print_number("windows=", windows);
}

/* Double buffering: two loans are always asked for, and DMA fills each as soon as it is lent. */

#define WATCH_RING_LEN 80
#define FEEDLINE_CACHE_LINE 32

#include <string.h>

#include "expect.h"
#include "watch.h"

enum { BLOCK = 8, BLOCKS = 400 };

static watch_feed by_dma, by_push;

static void sense(watch_frame *frames, int block) {
    for (int at = 0; at < BLOCK; at++) {
        int16_t count = (int16_t)((block * BLOCK + at) * 37 % 4001 - 2000);
        frames[at] = (watch_frame){count, 1, 2, 3, 4, (int16_t)-count};
    }
}

/* Starts the transfer of `block`, and says whether it goes to the ring. */
static bool start(int block) {
    watch_frame *frames;
    size_t count;
    EXPECT(watch_lend_next(&by_dma, BLOCK, &frames, &count), OK);
    CHECK(count == (frames ? BLOCK : 0) && (uintptr_t)frames % FEEDLINE_CACHE_LINE == 0);
    if (frames) sense(frames, block);
    return frames != NULL;
}

/* The main loop is away now and then, for longer than the ring lasts. */
static void windows_are_those_of_pushing_what_was_not_lost(void) {
    EXPECT(watch_init(&by_dma), OK);
    EXPECT(watch_init(&by_push), OK);
    static watch_sample expected[BLOCKS][WATCH_WINDOW_LEN];
    int made = 0, compared = 0;
    uint32_t lost = 0;
    bool is_lent[2] = {start(0), false};
    is_lent[1] = start(1);
    for (int block = 0; block < BLOCKS; block++) {
        watch_frame frames[BLOCK];
        sense(frames, block);
        bool was_lent = is_lent[block % 2];
        lost += was_lent ? 0 : BLOCK;
        EXPECT(was_lent ? watch_commit(&by_dma, BLOCK) : watch_lose(&by_dma, BLOCK), OK);
        EXPECT(was_lent ? watch_push_block(&by_push, frames, BLOCK) : watch_lose(&by_push, BLOCK), OK);
        is_lent[block % 2] = start(block + 2);

        while (watch_advance(&by_push)) memcpy(expected[made++], watch_window(&by_push), WATCH_WINDOW_BYTES);
        while (block % 100 >= 15 && watch_advance(&by_dma)) {
            CHECK(memcmp(expected[compared++], watch_window(&by_dma), WATCH_WINDOW_BYTES) == 0);
        }
    }
    feedline_counts counts;
    EXPECT(watch_count(&by_dma, &counts), OK);
    CHECK(made == compared && made > 40 && lost > 0 && counts.lost == lost);
    CHECK(counts.delivered + lost == BLOCK * BLOCKS);
}

static void a_loan_that_cannot_be_added_takes_the_next_along(void) {
    watch_frame *frames, frame = {0};
    size_t count;
    feedline_counts counts;
    EXPECT(watch_init(&by_dma), OK);
    EXPECT(watch_lend_next(&by_dma, BLOCK, NULL, &count), NULL);
    EXPECT(watch_lend_next(&by_dma, BLOCK, &frames, NULL), NULL);
    EXPECT(watch_commit(&by_dma, 1), SHORT);

    CHECK(start(0) && start(1));
    EXPECT(watch_commit(&by_dma, 2 * BLOCK + 1), SHORT);
    EXPECT(watch_push(&by_dma, &frame), OK);
    EXPECT(watch_commit(&by_dma, BLOCK), FULL);
    CHECK(!start(2));
    EXPECT(watch_commit(&by_dma, BLOCK), FULL);
    EXPECT(watch_count(&by_dma, &counts), OK);
    CHECK(counts.waiting == 1 && counts.lost == 2 * BLOCK);

    /* A loan stops at the end of the ring. */
    EXPECT(watch_lend_next(&by_dma, SIZE_MAX, &frames, &count), OK);
    CHECK(frames == by_dma.ring + 1 && count == WATCH_RING_LEN - 1);
}

int main(void) {
    CHECK(offsetof(watch_feed, storage) % FEEDLINE_CACHE_LINE == 0);
    windows_are_those_of_pushing_what_was_not_lost();
    a_loan_that_cannot_be_added_takes_the_next_along();
    return 0;
}

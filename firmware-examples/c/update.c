/* The watch pipeline, which is sent the plan of another lock while it runs.
 *
 * QEMU stands in for the radio, with -device loader,file=FILE,addr=0x20000,force-raw=on. That file
 * has a word that counts the plan's pairs of bytes, and then the plan. */

#include "board.h"
#include "exported/watch.h"

#define RECEIVED ((const uint32_t *)0x20000)

static watch_feed feed;
static const watch_frame *volatile next = (const watch_frame *)recording;

static bool is_over(void) { return next == (const watch_frame *)recording_end; }

void SysTick_Handler(void) {
    if (!is_over()) watch_push(&feed, next++);
}

/* Check a signature first: the plan's own checksum only finds damage. */
static void update(void) {
    feedline_status status = watch_load_plan(&feed, RECEIVED + 1, 2 * RECEIVED[0]);
    if (!status) require(watch_self_test(&feed));
    print(status ? "refused: " : "following: ");
    print(feedline_status_text(status));
    print("\n");
}

void firmware(void) {
    require(watch_init(&feed));
    board_start_ticks(50);

    uint32_t windows = 0;
    for (bool was_over = false; !was_over;) {
        board_sleep();
        was_over = is_over();
        while (watch_advance(&feed)) {
            print_bytes("window", watch_window(&feed), WATCH_WINDOW_BYTES);
            if (++windows == 3) update();
        }
    }
}

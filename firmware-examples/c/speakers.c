/* Sound arrives in blocks, as DMA delivers it, and the main loop makes log-mel. */

#include "exported/speakers.h"

#include "board.h"

enum { BLOCK = 160 }; /* 10 ms of sound */

static speakers_feed feed;
static const speakers_frame *volatile next = (const speakers_frame *)recording;

static bool is_over(void) { return (const speakers_frame *)recording_end - next < BLOCK; }

/* On real hardware, this is the interrupt that says that half of the DMA's buffer is full. */
void SysTick_Handler(void) {
    if (is_over()) return;
    speakers_push_block(&feed, next, BLOCK);
    next += BLOCK;
}

#ifdef WITH_CAPTURE
static speakers_capture capture;

static void start(void) {
    require(speakers_init_capturing(&feed, &capture, NULL, 0));
    board_start_uart();
}

static void send(void) {
    for (size_t count = 1; count > 0;) {
        const uint8_t *bytes;
        require(speakers_capture_pending(&feed, &bytes, &count));
        board_send(bytes, count);
        require(speakers_capture_consume(&feed, count));
    }
}
#else
static void start(void) { require(speakers_init(&feed)); }
static void send(void) {}
#endif

void firmware(void) {
    start();
    require(speakers_self_test(&feed));
    /* Slower than life, because printing a window takes longer than a model should. */
    board_start_ticks(25);

    for (bool was_over = false; !was_over;) {
        board_sleep();
        was_over = is_over();
        while (speakers_advance(&feed)) {
            /* Real firmware runs its model here. */
            print_bytes("window", speakers_window(&feed), SPEAKERS_WINDOW_BYTES);
        }
        send();
    }

    feedline_counts counts;
    require(speakers_count(&feed, &counts));
    print_number("lost=", counts.lost);
    print_number(" dropped=", (uint32_t)counts.dropped);
    print("\n");
}

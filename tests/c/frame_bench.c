/* Counts the instructions of a frame in the README's loop, and then in blocks of a hop. The recipe,
 * exported as `input`, has one channel. */

#include "board.h"
#include "input.h"

enum { FRAMES = 9000 };

static input_feed feed;
static size_t block;
static const input_sample *volatile last_window;

static void play(void) {
    const input_frame *frame = (const input_frame *)recording;
    for (const input_frame *end = frame + FRAMES; frame < end; frame += block) {
        if (block == 1) input_push(&feed, frame);
        if (block > 1) input_push_block(&feed, frame, block);
        while (input_advance(&feed)) last_window = input_window(&feed);
    }
}

static uint32_t measure(size_t frames) {
    block = frames;
    play();
    return (board_count_instructions(play) + FRAMES - 1) / FRAMES;
}

void firmware(void) {
    require(input_init(&feed));
    print_number("", measure(1));
    print_number(" ", measure(INPUT_WINDOW_HOP));
    print("\n");
}

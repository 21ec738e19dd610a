/* Counts instructions for each hop of 320 samples, from the push of its blocks to scaled log-mel. */

#include "board.h"
#include "exported/speakers.h"

enum { BLOCK = 160, HOPS = 50 };

static speakers_feed feed;
static const speakers_frame *next = (const speakers_frame *)recording;

static void hops(void) {
    for (int block = 0; block < 2 * HOPS; block++, next += BLOCK) {
        speakers_push_block(&feed, next, BLOCK);
        while (speakers_advance(&feed)) continue;
    }
}

void firmware(void) {
    require(speakers_init(&feed));
    hops();
    print_number("hop=", board_count_instructions(hops) / HOPS);
    print("\n");
}

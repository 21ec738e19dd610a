/* Plays `recording` to a feed with a detector, and prints each window's end and each detection.
 * A window's first samples stand in for a model's scores. */

#include "board.h"
#include "input.h"

static input_feed feed;
static input_capture capture;

static void play(void) {
    require(input_self_test(&feed));
    for (const int16_t *at = recording; at != recording_end; at += 3) {
        input_frame frame;
        frame.x = at[0], frame.y = at[1], frame.z = at[2];
        require(at[0] == INT16_MIN ? input_lose(&feed, 9) : input_push(&feed, &frame));
        while (input_advance(&feed)) {
            int found;
            print_number("window ", (uint32_t)(at - recording) / 3);
            if (input_detect(&feed, input_window(&feed), &found)) print(input_labels[found]);
            if (input_detect(&feed, input_window(&feed), &found) || found != -1) print(" twice");
            print("\n");
        }
    }
}

void firmware(void) {
    require(input_init(&feed));
    play();
    require(input_init_capturing(&feed, &capture, NULL, 0));
    play();
}

/* Plays the frames in the file `frames` through a feed, and prints its windows and detections. For
 * each argument it first loads that plan, and all cuts and flipped bits of it, halfway through a
 * window. With WITH_CAPTURE, it writes the file `capture`. */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "expect.h"
#include "input.h"

static input_feed feed;

/* Each file has a block of just its size, so that the sanitizer sees any read beyond it. */
static unsigned char *copy(const void *bytes, size_t len) { return memcpy(malloc(len + !len), bytes, len); }

static unsigned char *read_file(const char *path, size_t *len) {
    static unsigned char bytes[1 << 17];
    FILE *file = fopen(path, "rb");
    *len = fread(bytes, 1, sizeof bytes, file);
    fclose(file);
    return copy(bytes, *len);
}

static void refuse_damage(const unsigned char *plan, size_t len) {
    for (size_t kept = 0; kept < len; kept++) {
        unsigned char *cut = copy(plan, kept);
        EXPECT(input_load_plan(&feed, cut, kept), PLAN_DAMAGED);
        free(cut);
    }
    unsigned char *flipped = copy(plan, len);
    for (size_t bit = 0; bit < 8 * len; bit++) {
        flipped[bit / 8] ^= (unsigned char)(1u << bit % 8);
        EXPECT(input_load_plan(&feed, flipped, len), PLAN_DAMAGED);
        flipped[bit / 8] = plan[bit / 8];
    }
    free(flipped);
    EXPECT(input_load_plan(&feed, plan + 2, len - 2), MISALIGNED);
    EXPECT(input_load_plan(&feed, NULL, len), NULL);
}

static FILE *sink;

static void take_windows(void) {
    while (input_advance(&feed)) {
        const input_sample *window = input_window(&feed);
        printf("window ");
        for (size_t at = 0; at < INPUT_WINDOW_BYTES; at++) printf("%02x", ((const uint8_t *)window)[at]);
        printf("\n");
#ifdef INPUT_SCORE_COUNT
        /* The model's scores are the window's first values. */
        input_score scores[INPUT_SCORE_COUNT];
        for (int at = 0; at < INPUT_SCORE_COUNT; at++) scores[at] = window[at] > 0 ? 1 : 0;
        int found;
        if (input_detect(&feed, scores, &found)) printf("detected %s\n", input_labels[found]);
#endif
    }
    const uint8_t *bytes;
    for (size_t count; sink && !input_capture_pending(&feed, &bytes, &count) && count > 0;) {
        input_capture_consume(&feed, fwrite(bytes, 1, count, sink));
    }
}

#ifdef INPUT_ACC_RING_LEN
typedef struct {
    uint32_t when;
    int16_t is_gyro, x, y, z;
} record;

static void push(const record *of) {
    input_acc_frame acc = {.ax = of->x, .ay = of->y, .az = of->z};
    input_gyro_frame gyro = {.wx = of->x, .wy = of->y, .wz = of->z};
    EXPECT((of->is_gyro ? input_push_gyro(&feed, &gyro, of->when) : input_push_acc(&feed, &acc, of->when)), OK);
}
#else
typedef input_frame record;

static void push(const record *frame) { EXPECT(input_push(&feed, frame), OK); }
#endif

int main(int count, char **paths) {
    if (getenv("WITH_CAPTURE")) {
        static input_capture capture;
        EXPECT(input_init_capturing(&feed, &capture, NULL, 0), OK);
        sink = fopen("capture", "wb");
    } else {
        EXPECT(input_init(&feed), OK);
    }
    size_t len, played = 0;
    const record *frames = (const record *)read_file("frames", &len);

    /* Two frames are in the window and one is in the ring. A refusal must lose none of them. */
    for (; played < 3 && !getenv("AT_ONCE"); played++) {
        take_windows();
        push(&frames[played]);
    }
    for (int at = 1; at < count; at++) {
        size_t plan_len;
        const unsigned char *plan = read_file(paths[at], &plan_len);
        if (at == 1) refuse_damage(plan, plan_len);
        feedline_status status = input_load_plan(&feed, plan, plan_len);
        printf("%s: %s\n", paths[at], feedline_status_text(status));
        if (status) continue;
        EXPECT(input_self_test(&feed), OK);

        static input_feed other;
        EXPECT(input_init(&other), OK);
        EXPECT(input_load_plan(&other, plan, plan_len), PLAN_ROOM);
    }
    for (; played < len / sizeof *frames; played++) {
        push(&frames[played]);
        take_windows();
    }
    input_capture_flush(&feed);
    take_windows();
    /* The plans are still in use, so they are not freed. */
    fflush(NULL);
    _Exit(0);
}

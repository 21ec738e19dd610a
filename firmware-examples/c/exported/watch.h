/* The input pipeline that the model was trained with.
 *
 * Written by `feedline export`. Do not edit it; export again. */

#ifndef WATCH_FEEDLINE_H
#define WATCH_FEEDLINE_H

#include "feedline.h"

#if FEEDLINE_INTERFACE != 2
#error "watch.h was exported by another version of feedline than feedline.h is from; export again"
#endif

/* The fingerprint of the lock that this was exported from. */
#define WATCH_FINGERPRINT 0x8c0ce3406eb09c40ull

/* The frames a second that the model was trained on. */
#define WATCH_RATE_HZ 50.0f

/* A window has SIZE rows of CHANNELS samples, and starts HOP rows after the one before. */
#define WATCH_WINDOW_SIZE 100
#define WATCH_WINDOW_HOP 50
#define WATCH_CHANNELS 6
#define WATCH_WINDOW_LEN 600
#define WATCH_WINDOW_BYTES (WATCH_WINDOW_LEN * sizeof(watch_sample))

/* The scale and zero point of the model's input. */
#define WATCH_SCALE 0.053911094f
#define WATCH_ZERO_POINT (0)

/* The classes that watch_labels has. */
#define WATCH_LABEL_COUNT 7

/* To change one of these sizes, define it for every file that includes this one.
 * The ring's frames ride out a model which takes a little over one hop to run. */
#ifndef WATCH_RING_LEN
#define WATCH_RING_LEN 62
#endif
/* As few samples as WATCH_WINDOW_LEN will do, with more copying. */
#ifndef WATCH_STORAGE_LEN
#define WATCH_STORAGE_LEN 1200
#endif
/* More bytes of records let a capture ride out longer stalls of its UART. */
#ifndef WATCH_CAPTURE_LEN
#define WATCH_CAPTURE_LEN 2220
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* One reading of every channel. Fill it by name, so that no two axes can swap. */
typedef struct watch_frame {
    /* From -3.922991 to 0.985763 in the training logs, at 4096 counts to a unit. */
    int16_t ax;
    /* From -2.066287 to 1.586884 in the training logs, at 4096 counts to a unit. */
    int16_t ay;
    /* From -3.786914 to 2.846604 in the training logs, at 4096 counts to a unit. */
    int16_t az;
    /* From -6.005076 to 6.023877 in the training logs, at 938.7 counts to a unit. */
    int16_t wx;
    /* From -8.367883 to 8.096949 in the training logs, at 938.7 counts to a unit. */
    int16_t wy;
    /* From -5.557 to 4.910459 in the training logs, at 938.7 counts to a unit. */
    int16_t wz;
} watch_frame;

/* What the model's input tensor holds. */
typedef int8_t watch_sample;

/* All of a feed's storage. It must not move once it is initialised. */
typedef struct watch_feed {
    union {
        feedline_feed head;
        uint64_t words[(FEEDLINE_FEED_BYTES + 7) / 8];
    } state;
    watch_frame ring[WATCH_RING_LEN] FEEDLINE_STARTS_A_LINE;
    watch_sample storage[WATCH_STORAGE_LEN] FEEDLINE_STARTS_A_LINE;
} watch_feed;

/* What a feed needs besides, to record what it sees for `feedline replay`. */
typedef struct watch_capture {
    uint8_t bytes[FEEDLINE_CAPTURE_BYTES + WATCH_CAPTURE_LEN];
} watch_capture;

/* The classes in UTF-8, in the order of the model's outputs, and then a null. */
extern const char *const watch_labels[WATCH_LABEL_COUNT + 1];

/* Where each value is in a row of a window, and its name in UTF-8. */
enum {
    WATCH_COLUMN_AX = 0,
    WATCH_COLUMN_AY = 1,
    WATCH_COLUMN_AZ = 2,
    WATCH_COLUMN_WX = 3,
    WATCH_COLUMN_WY = 4,
    WATCH_COLUMN_WZ = 5,
};
extern const char *const watch_column_names[WATCH_CHANNELS];

extern const feedline_recipe watch_recipe;

/* Starts `feed` as one of `kind`. The next two functions say which. */
static inline feedline_status watch_init_as(watch_feed *feed, const feedline_kind *kind,
        watch_capture *capture, feedline_clock now, uint32_t tick_hz) {
    feedline_setup setup;
    if (!feed) return FEEDLINE_STATUS_NULL;
    setup.version = 2;
    setup.kind = kind;
    setup.recipe = &watch_recipe;
    setup.feed_bytes = sizeof feed->state;
    setup.ring = (char *)feed + offsetof(watch_feed, ring);
    setup.ring_len = WATCH_RING_LEN;
    setup.window.start = (char *)feed + offsetof(watch_feed, storage);
    setup.window.bytes = sizeof feed->storage;
    setup.capture.start = capture;
    setup.capture.bytes = sizeof capture->bytes;
    setup.clock = now;
    setup.tick_hz = tick_hz;
    return feedline_init((feedline_feed *)feed, &setup);
}

/* Starts `feed`, empty. Call it before the interrupt is on. */
static inline feedline_status watch_init(watch_feed *feed) {
    return watch_init_as(feed, &feedline_counts_to_int8_x6, NULL, NULL, 0);
}

/* The same, with a capture. `now` gives the time in ticks of `tick_hz`, or is null. */
static inline feedline_status watch_init_capturing(watch_feed *feed, watch_capture *capture,
        feedline_clock now, uint32_t tick_hz) {
    return watch_init_as(feed, &feedline_counts_to_int8_capturing, capture, now, tick_hz);
}

/* Room for a plan's scales. It must start as zeros, and serves one feed. */
typedef struct watch_plan_room {
    uint64_t words[(FEEDLINE_PLAN_BYTES + 6 * sizeof(feedline_channel) + 7) / 8];
} watch_plan_room;

extern const feedline_loader feedline_counts_to_int8_x6_loader;
extern const feedline_loader feedline_counts_to_int8_capturing_loader;

/* As the next function, for firmware with several feeds of this recipe. */
static inline feedline_status watch_load_plan_into(watch_feed *feed, const void *words, size_t bytes,
        watch_plan_room *room) {
    const feedline_plan_setup setup = {
        &feedline_counts_to_int8_x6_loader, &feedline_counts_to_int8_capturing_loader,
        &watch_recipe, {0xeb87679eu, 0xe696f09fu, 0x04ba6bc2u},
        NULL, {room, sizeof *room},
    };
    return feedline_load_plan((feedline_feed *)feed, &setup, words, bytes);
}

/* Makes `feed` follow a plan from `feedline export --plan`, or fails and leaves it as it was. The
 * words must stay where they are. Their checksum finds damage, but it is no signature. */
static inline feedline_status watch_load_plan(watch_feed *feed, const void *words, size_t bytes) {
    static watch_plan_room room;
    return watch_load_plan_into(feed, words, bytes, &room);
}

/* Checks a `TfLiteTensor *` of TFLite Micro. It is evaluated more than once. */
#define WATCH_CHECK_TENSOR(feed, tensor) \
    (!(tensor) ? (feedline_status)FEEDLINE_STATUS_NULL \
               : watch_check_input((feed), (tensor)->dims->data, (tensor)->dims->size, \
                     (int)(tensor)->type, (tensor)->params.scale, (tensor)->params.zero_point))

/* The rest are the functions of feedline.h, which describes them, with this recipe's types. */

static inline feedline_status watch_self_test(watch_feed *feed) {
    return feedline_self_test((feedline_feed *)feed);
}

static inline feedline_status watch_check_input(const watch_feed *feed, const int *dims, int rank,
        int element, float scale, int32_t zero_point) {
    return feedline_check_input((const feedline_feed *)feed, dims, rank, element, scale, zero_point);
}

static inline feedline_status watch_push(watch_feed *feed, const watch_frame *frame) {
    feedline_feed *head = (feedline_feed *)feed;
    return FEEDLINE_PUSH(head, frame);
}

static inline feedline_status watch_push_block(watch_feed *feed, const watch_frame *frames,
        size_t count) {
    return feedline_push_block((feedline_feed *)feed, frames, count);
}

static inline feedline_status watch_lend(watch_feed *feed, watch_frame **frames, size_t *count) {
    void *first = NULL;
    feedline_status status = feedline_lend((feedline_feed *)feed, frames ? &first : NULL, count);
    if (frames) *frames = (watch_frame *)first;
    return status;
}

static inline feedline_status watch_lend_next(watch_feed *feed, size_t wanted,
        watch_frame **frames, size_t *count) {
    void *first = NULL;
    feedline_status status =
        feedline_lend_next((feedline_feed *)feed, wanted, frames ? &first : NULL, count);
    if (frames) *frames = (watch_frame *)first;
    return status;
}

static inline feedline_status watch_commit(watch_feed *feed, size_t count) {
    return feedline_commit((feedline_feed *)feed, count);
}

static inline feedline_status watch_lose(watch_feed *feed, uint32_t count) {
    return feedline_lose((feedline_feed *)feed, count);
}

static inline bool watch_advance(watch_feed *feed) {
    feedline_feed *head = (feedline_feed *)feed;
    return FEEDLINE_ADVANCE(head);
}

static inline const watch_sample *watch_window(const watch_feed *feed) {
    return (const watch_sample *)feedline_window((const feedline_feed *)feed);
}

static inline feedline_status watch_facts(const watch_feed *feed, feedline_window_facts *facts) {
    return feedline_facts((const feedline_feed *)feed, facts);
}

/* Whether to reset the model's state before it takes the window, as TFLite Micro's Reset() does.
 * This model's state is none, so it never needs a reset. */
static inline bool watch_needs_reset(const watch_feed *feed) {
    (void)feed;
    return false;
}

static inline feedline_status watch_count(const watch_feed *feed, feedline_counts *counts) {
    return feedline_count((const feedline_feed *)feed, counts);
}

static inline feedline_status watch_capture_pending(const watch_feed *feed, const uint8_t **bytes,
        size_t *count) {
    return feedline_capture_pending((const feedline_feed *)feed, bytes, count);
}

static inline feedline_status watch_capture_consume(watch_feed *feed, size_t count) {
    return feedline_capture_consume((feedline_feed *)feed, count);
}

static inline feedline_status watch_capture_flush(watch_feed *feed) {
    return feedline_capture_flush((feedline_feed *)feed);
}

#ifdef __cplusplus
}
#endif

#endif

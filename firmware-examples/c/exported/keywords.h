/* The input pipeline that the model was trained with.
 *
 * Written by `feedline export`. Do not edit it; export again. */

#ifndef KEYWORDS_FEEDLINE_H
#define KEYWORDS_FEEDLINE_H

#include "feedline.h"

#if FEEDLINE_INTERFACE != 2
#error "keywords.h was exported by another version of feedline than feedline.h is from; export again"
#endif

/* The fingerprint of the lock that this was exported from. */
#define KEYWORDS_FINGERPRINT 0xdede746033e0c570ull

/* The frames a second that the model was trained on. */
#define KEYWORDS_RATE_HZ 16000.0f

/* A window has SIZE rows of CHANNELS samples, and starts HOP rows after the one before. */
#define KEYWORDS_WINDOW_SIZE 49
#define KEYWORDS_WINDOW_HOP 5
#define KEYWORDS_CHANNELS 40
#define KEYWORDS_WINDOW_LEN 1960
#define KEYWORDS_WINDOW_BYTES (KEYWORDS_WINDOW_LEN * sizeof(keywords_sample))

/* The scale and zero point of the model's input. */
#define KEYWORDS_SCALE 0.026153957f
#define KEYWORDS_ZERO_POINT (-15)

/* The classes that keywords_labels has. */
#define KEYWORDS_LABEL_COUNT 2

/* To change one of these sizes, define it for every file that includes this one.
 * The ring's frames ride out a model which takes a little over one hop to run. */
#ifndef KEYWORDS_RING_LEN
#define KEYWORDS_RING_LEN 2000
#endif
/* As few samples as KEYWORDS_WINDOW_LEN will do, with more copying. */
#ifndef KEYWORDS_STORAGE_LEN
#define KEYWORDS_STORAGE_LEN 3920
#endif
/* More bytes of records let a capture ride out longer stalls of its UART. */
#ifndef KEYWORDS_CAPTURE_LEN
#define KEYWORDS_CAPTURE_LEN 2345
#endif
/* More words for the signal steps let a plan have longer filters or larger spectra. */
#ifndef KEYWORDS_STEP_WORDS
#define KEYWORDS_STEP_WORDS 939
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* One reading of every channel. Fill it by name, so that no two axes can swap. */
typedef struct keywords_frame {
    /* At 32768 counts to a unit. */
    int16_t audio;
} keywords_frame;

/* What the model's input tensor holds. */
typedef int8_t keywords_sample;

/* All of a feed's storage. It must not move once it is initialised. */
typedef struct keywords_feed {
    union {
        feedline_feed head;
        uint64_t words[(FEEDLINE_FEED_BYTES + FEEDLINE_STEPS_BYTES + 4 * KEYWORDS_STEP_WORDS + 7) / 8];
    } state;
    keywords_frame ring[KEYWORDS_RING_LEN] FEEDLINE_STARTS_A_LINE;
    keywords_sample storage[KEYWORDS_STORAGE_LEN] FEEDLINE_STARTS_A_LINE;
} keywords_feed;

/* What a feed needs besides, to record what it sees for `feedline replay`. */
typedef struct keywords_capture {
    uint8_t bytes[FEEDLINE_CAPTURE_BYTES + KEYWORDS_CAPTURE_LEN];
} keywords_capture;

/* The classes in UTF-8, in the order of the model's outputs, and then a null. */
extern const char *const keywords_labels[KEYWORDS_LABEL_COUNT + 1];

/* Where each value is in a row of a window, and its name in UTF-8. */
enum {
    KEYWORDS_COLUMN_AUDIO_MEL0_173HZ = 0,
    KEYWORDS_COLUMN_AUDIO_MEL1_223HZ = 1,
    KEYWORDS_COLUMN_AUDIO_MEL2_276HZ = 2,
    KEYWORDS_COLUMN_AUDIO_MEL3_332HZ = 3,
    KEYWORDS_COLUMN_AUDIO_MEL4_392HZ = 4,
    KEYWORDS_COLUMN_AUDIO_MEL5_455HZ = 5,
    KEYWORDS_COLUMN_AUDIO_MEL6_521HZ = 6,
    KEYWORDS_COLUMN_AUDIO_MEL7_591HZ = 7,
    KEYWORDS_COLUMN_AUDIO_MEL8_666HZ = 8,
    KEYWORDS_COLUMN_AUDIO_MEL9_744HZ = 9,
    KEYWORDS_COLUMN_AUDIO_MEL10_828HZ = 10,
    KEYWORDS_COLUMN_AUDIO_MEL11_916HZ = 11,
    KEYWORDS_COLUMN_AUDIO_MEL12_1009HZ = 12,
    KEYWORDS_COLUMN_AUDIO_MEL13_1107HZ = 13,
    KEYWORDS_COLUMN_AUDIO_MEL14_1211HZ = 14,
    KEYWORDS_COLUMN_AUDIO_MEL15_1321HZ = 15,
    KEYWORDS_COLUMN_AUDIO_MEL16_1438HZ = 16,
    KEYWORDS_COLUMN_AUDIO_MEL17_1561HZ = 17,
    KEYWORDS_COLUMN_AUDIO_MEL18_1691HZ = 18,
    KEYWORDS_COLUMN_AUDIO_MEL19_1829HZ = 19,
    KEYWORDS_COLUMN_AUDIO_MEL20_1975HZ = 20,
    KEYWORDS_COLUMN_AUDIO_MEL21_2129HZ = 21,
    KEYWORDS_COLUMN_AUDIO_MEL22_2292HZ = 22,
    KEYWORDS_COLUMN_AUDIO_MEL23_2464HZ = 23,
    KEYWORDS_COLUMN_AUDIO_MEL24_2647HZ = 24,
    KEYWORDS_COLUMN_AUDIO_MEL25_2839HZ = 25,
    KEYWORDS_COLUMN_AUDIO_MEL26_3043HZ = 26,
    KEYWORDS_COLUMN_AUDIO_MEL27_3259HZ = 27,
    KEYWORDS_COLUMN_AUDIO_MEL28_3487HZ = 28,
    KEYWORDS_COLUMN_AUDIO_MEL29_3728HZ = 29,
    KEYWORDS_COLUMN_AUDIO_MEL30_3983HZ = 30,
    KEYWORDS_COLUMN_AUDIO_MEL31_4253HZ = 31,
    KEYWORDS_COLUMN_AUDIO_MEL32_4539HZ = 32,
    KEYWORDS_COLUMN_AUDIO_MEL33_4840HZ = 33,
    KEYWORDS_COLUMN_AUDIO_MEL34_5159HZ = 34,
    KEYWORDS_COLUMN_AUDIO_MEL35_5497HZ = 35,
    KEYWORDS_COLUMN_AUDIO_MEL36_5854HZ = 36,
    KEYWORDS_COLUMN_AUDIO_MEL37_6232HZ = 37,
    KEYWORDS_COLUMN_AUDIO_MEL38_6631HZ = 38,
    KEYWORDS_COLUMN_AUDIO_MEL39_7053HZ = 39,
};
extern const char *const keywords_column_names[KEYWORDS_CHANNELS];

extern const feedline_recipe keywords_recipe;

/* Starts `feed` as one of `kind`. The next two functions say which. */
static inline feedline_status keywords_init_as(keywords_feed *feed, const feedline_kind *kind,
        keywords_capture *capture, feedline_clock now, uint32_t tick_hz) {
    feedline_setup setup;
    if (!feed) return FEEDLINE_STATUS_NULL;
    setup.version = 2;
    setup.kind = kind;
    setup.recipe = &keywords_recipe;
    setup.feed_bytes = sizeof feed->state;
    setup.ring = (char *)feed + offsetof(keywords_feed, ring);
    setup.ring_len = KEYWORDS_RING_LEN;
    setup.window.start = (char *)feed + offsetof(keywords_feed, storage);
    setup.window.bytes = sizeof feed->storage;
    setup.capture.start = capture;
    setup.capture.bytes = sizeof capture->bytes;
    setup.clock = now;
    setup.tick_hz = tick_hz;
    return feedline_init((feedline_feed *)feed, &setup);
}

/* Starts `feed`, empty. Call it before the interrupt is on. */
static inline feedline_status keywords_init(keywords_feed *feed) {
    return keywords_init_as(feed, &feedline_counts_to_int8_with_steps_x1, NULL, NULL, 0);
}

/* The same, with a capture. `now` gives the time in ticks of `tick_hz`, or is null. */
static inline feedline_status keywords_init_capturing(keywords_feed *feed, keywords_capture *capture,
        feedline_clock now, uint32_t tick_hz) {
    return keywords_init_as(feed, &feedline_counts_to_int8_with_steps_capturing, capture, now, tick_hz);
}

/* Room for a plan's scales. It must start as zeros, and serves one feed. */
typedef struct keywords_plan_room {
    uint64_t words[(FEEDLINE_PLAN_BYTES + 41 * sizeof(feedline_channel) + 7) / 8];
} keywords_plan_room;

extern const feedline_loader feedline_counts_to_int8_with_steps_x1_loader;
extern const feedline_loader feedline_counts_to_int8_with_steps_capturing_loader;

/* As the next function, for firmware with several feeds of this recipe. */
static inline feedline_status keywords_load_plan_into(keywords_feed *feed, const void *words, size_t bytes,
        keywords_plan_room *room) {
    const feedline_plan_setup setup = {
        &feedline_counts_to_int8_with_steps_x1_loader, &feedline_counts_to_int8_with_steps_capturing_loader,
        &keywords_recipe, {0x392df704u, 0xd5680ad8u, 0x04ba6bc2u},
        NULL, {room, sizeof *room},
    };
    return feedline_load_plan((feedline_feed *)feed, &setup, words, bytes);
}

/* Makes `feed` follow a plan from `feedline export --plan`, or fails and leaves it as it was. The
 * words must stay where they are. Their checksum finds damage, but it is no signature. */
static inline feedline_status keywords_load_plan(keywords_feed *feed, const void *words, size_t bytes) {
    static keywords_plan_room room;
    return keywords_load_plan_into(feed, words, bytes, &room);
}

/* Checks a `TfLiteTensor *` of TFLite Micro. It is evaluated more than once. */
#define KEYWORDS_CHECK_TENSOR(feed, tensor) \
    (!(tensor) ? (feedline_status)FEEDLINE_STATUS_NULL \
               : keywords_check_input((feed), (tensor)->dims->data, (tensor)->dims->size, \
                     (int)(tensor)->type, (tensor)->params.scale, (tensor)->params.zero_point))

/* The rest are the functions of feedline.h, which describes them, with this recipe's types. */

static inline feedline_status keywords_self_test(keywords_feed *feed) {
    return feedline_self_test((feedline_feed *)feed);
}

static inline feedline_status keywords_check_input(const keywords_feed *feed, const int *dims, int rank,
        int element, float scale, int32_t zero_point) {
    return feedline_check_input((const feedline_feed *)feed, dims, rank, element, scale, zero_point);
}

static inline feedline_status keywords_push(keywords_feed *feed, const keywords_frame *frame) {
    feedline_feed *head = (feedline_feed *)feed;
    return FEEDLINE_PUSH(head, frame);
}

static inline feedline_status keywords_push_block(keywords_feed *feed, const keywords_frame *frames,
        size_t count) {
    return feedline_push_block((feedline_feed *)feed, frames, count);
}

static inline feedline_status keywords_lend(keywords_feed *feed, keywords_frame **frames, size_t *count) {
    void *first = NULL;
    feedline_status status = feedline_lend((feedline_feed *)feed, frames ? &first : NULL, count);
    if (frames) *frames = (keywords_frame *)first;
    return status;
}

static inline feedline_status keywords_lend_next(keywords_feed *feed, size_t wanted,
        keywords_frame **frames, size_t *count) {
    void *first = NULL;
    feedline_status status =
        feedline_lend_next((feedline_feed *)feed, wanted, frames ? &first : NULL, count);
    if (frames) *frames = (keywords_frame *)first;
    return status;
}

static inline feedline_status keywords_commit(keywords_feed *feed, size_t count) {
    return feedline_commit((feedline_feed *)feed, count);
}

static inline feedline_status keywords_lose(keywords_feed *feed, uint32_t count) {
    return feedline_lose((feedline_feed *)feed, count);
}

static inline bool keywords_advance(keywords_feed *feed) {
    feedline_feed *head = (feedline_feed *)feed;
    return FEEDLINE_ADVANCE(head);
}

static inline const keywords_sample *keywords_window(const keywords_feed *feed) {
    return (const keywords_sample *)feedline_window((const feedline_feed *)feed);
}

static inline feedline_status keywords_facts(const keywords_feed *feed, feedline_window_facts *facts) {
    return feedline_facts((const feedline_feed *)feed, facts);
}

/* Whether to reset the model's state before it takes the window, as TFLite Micro's Reset() does.
 * This model's state is none, so it never needs a reset. */
static inline bool keywords_needs_reset(const keywords_feed *feed) {
    (void)feed;
    return false;
}

static inline feedline_status keywords_count(const keywords_feed *feed, feedline_counts *counts) {
    return feedline_count((const feedline_feed *)feed, counts);
}

static inline feedline_status keywords_capture_pending(const keywords_feed *feed, const uint8_t **bytes,
        size_t *count) {
    return feedline_capture_pending((const feedline_feed *)feed, bytes, count);
}

static inline feedline_status keywords_capture_consume(keywords_feed *feed, size_t count) {
    return feedline_capture_consume((feedline_feed *)feed, count);
}

static inline feedline_status keywords_capture_flush(keywords_feed *feed) {
    return feedline_capture_flush((feedline_feed *)feed);
}

#ifdef __cplusplus
}
#endif

#endif

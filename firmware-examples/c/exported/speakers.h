/* The input pipeline that the model was trained with.
 *
 * Written by `feedline export`. Do not edit it; export again. */

#ifndef SPEAKERS_FEEDLINE_H
#define SPEAKERS_FEEDLINE_H

#include "feedline.h"

#if FEEDLINE_INTERFACE != 2
#error "speakers.h was exported by another version of feedline than feedline.h is from; export again"
#endif

/* The fingerprint of the lock that this was exported from. */
#define SPEAKERS_FINGERPRINT 0xdede746033e0c570ull

/* The frames a second that the model was trained on. */
#define SPEAKERS_RATE_HZ 16000.0f

/* A window has SIZE rows of CHANNELS samples, and starts HOP rows after the one before. */
#define SPEAKERS_WINDOW_SIZE 49
#define SPEAKERS_WINDOW_HOP 5
#define SPEAKERS_CHANNELS 40
#define SPEAKERS_WINDOW_LEN 1960
#define SPEAKERS_WINDOW_BYTES (SPEAKERS_WINDOW_LEN * sizeof(speakers_sample))

/* The scale and zero point of the model's input. */
#define SPEAKERS_SCALE 0.026153957f
#define SPEAKERS_ZERO_POINT (-15)

/* The classes that speakers_labels has. */
#define SPEAKERS_LABEL_COUNT 2

/* To change one of these sizes, define it for every file that includes this one.
 * The ring's frames ride out a model which takes a little over one hop to run. */
#ifndef SPEAKERS_RING_LEN
#define SPEAKERS_RING_LEN 2000
#endif
/* As few samples as SPEAKERS_WINDOW_LEN will do, with more copying. */
#ifndef SPEAKERS_STORAGE_LEN
#define SPEAKERS_STORAGE_LEN 3920
#endif
/* More bytes of records let a capture ride out longer stalls of its UART. */
#ifndef SPEAKERS_CAPTURE_LEN
#define SPEAKERS_CAPTURE_LEN 2345
#endif
/* More words for the signal steps let a plan have longer filters or larger spectra. */
#ifndef SPEAKERS_STEP_WORDS
#define SPEAKERS_STEP_WORDS 939
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* One reading of every channel. Fill it by name, so that no two axes can swap. */
typedef struct speakers_frame {
    /* At 32768 counts to a unit. */
    int16_t audio;
} speakers_frame;

/* What the model's input tensor holds. */
typedef int8_t speakers_sample;

/* All of a feed's storage. It must not move once it is initialised. */
typedef struct speakers_feed {
    union {
        feedline_feed head;
        uint64_t words[(FEEDLINE_FEED_BYTES + FEEDLINE_STEPS_BYTES + 4 * SPEAKERS_STEP_WORDS + 7) / 8];
    } state;
    speakers_frame ring[SPEAKERS_RING_LEN] FEEDLINE_STARTS_A_LINE;
    speakers_sample storage[SPEAKERS_STORAGE_LEN] FEEDLINE_STARTS_A_LINE;
} speakers_feed;

/* What a feed needs besides, to record what it sees for `feedline replay`. */
typedef struct speakers_capture {
    uint8_t bytes[FEEDLINE_CAPTURE_BYTES + SPEAKERS_CAPTURE_LEN];
} speakers_capture;

/* The classes in UTF-8, in the order of the model's outputs, and then a null. */
extern const char *const speakers_labels[SPEAKERS_LABEL_COUNT + 1];

/* Where each value is in a row of a window, and its name in UTF-8. */
enum {
    SPEAKERS_COLUMN_AUDIO_MEL0_173HZ = 0,
    SPEAKERS_COLUMN_AUDIO_MEL1_223HZ = 1,
    SPEAKERS_COLUMN_AUDIO_MEL2_276HZ = 2,
    SPEAKERS_COLUMN_AUDIO_MEL3_332HZ = 3,
    SPEAKERS_COLUMN_AUDIO_MEL4_392HZ = 4,
    SPEAKERS_COLUMN_AUDIO_MEL5_455HZ = 5,
    SPEAKERS_COLUMN_AUDIO_MEL6_521HZ = 6,
    SPEAKERS_COLUMN_AUDIO_MEL7_591HZ = 7,
    SPEAKERS_COLUMN_AUDIO_MEL8_666HZ = 8,
    SPEAKERS_COLUMN_AUDIO_MEL9_744HZ = 9,
    SPEAKERS_COLUMN_AUDIO_MEL10_828HZ = 10,
    SPEAKERS_COLUMN_AUDIO_MEL11_916HZ = 11,
    SPEAKERS_COLUMN_AUDIO_MEL12_1009HZ = 12,
    SPEAKERS_COLUMN_AUDIO_MEL13_1107HZ = 13,
    SPEAKERS_COLUMN_AUDIO_MEL14_1211HZ = 14,
    SPEAKERS_COLUMN_AUDIO_MEL15_1321HZ = 15,
    SPEAKERS_COLUMN_AUDIO_MEL16_1438HZ = 16,
    SPEAKERS_COLUMN_AUDIO_MEL17_1561HZ = 17,
    SPEAKERS_COLUMN_AUDIO_MEL18_1691HZ = 18,
    SPEAKERS_COLUMN_AUDIO_MEL19_1829HZ = 19,
    SPEAKERS_COLUMN_AUDIO_MEL20_1975HZ = 20,
    SPEAKERS_COLUMN_AUDIO_MEL21_2129HZ = 21,
    SPEAKERS_COLUMN_AUDIO_MEL22_2292HZ = 22,
    SPEAKERS_COLUMN_AUDIO_MEL23_2464HZ = 23,
    SPEAKERS_COLUMN_AUDIO_MEL24_2647HZ = 24,
    SPEAKERS_COLUMN_AUDIO_MEL25_2839HZ = 25,
    SPEAKERS_COLUMN_AUDIO_MEL26_3043HZ = 26,
    SPEAKERS_COLUMN_AUDIO_MEL27_3259HZ = 27,
    SPEAKERS_COLUMN_AUDIO_MEL28_3487HZ = 28,
    SPEAKERS_COLUMN_AUDIO_MEL29_3728HZ = 29,
    SPEAKERS_COLUMN_AUDIO_MEL30_3983HZ = 30,
    SPEAKERS_COLUMN_AUDIO_MEL31_4253HZ = 31,
    SPEAKERS_COLUMN_AUDIO_MEL32_4539HZ = 32,
    SPEAKERS_COLUMN_AUDIO_MEL33_4840HZ = 33,
    SPEAKERS_COLUMN_AUDIO_MEL34_5159HZ = 34,
    SPEAKERS_COLUMN_AUDIO_MEL35_5497HZ = 35,
    SPEAKERS_COLUMN_AUDIO_MEL36_5854HZ = 36,
    SPEAKERS_COLUMN_AUDIO_MEL37_6232HZ = 37,
    SPEAKERS_COLUMN_AUDIO_MEL38_6631HZ = 38,
    SPEAKERS_COLUMN_AUDIO_MEL39_7053HZ = 39,
};
extern const char *const speakers_column_names[SPEAKERS_CHANNELS];

extern const feedline_recipe speakers_recipe;

/* Starts `feed` as one of `kind`. The next two functions say which. */
static inline feedline_status speakers_init_as(speakers_feed *feed, const feedline_kind *kind,
        speakers_capture *capture, feedline_clock now, uint32_t tick_hz) {
    feedline_setup setup;
    if (!feed) return FEEDLINE_STATUS_NULL;
    setup.version = 2;
    setup.kind = kind;
    setup.recipe = &speakers_recipe;
    setup.feed_bytes = sizeof feed->state;
    setup.ring = (char *)feed + offsetof(speakers_feed, ring);
    setup.ring_len = SPEAKERS_RING_LEN;
    setup.window.start = (char *)feed + offsetof(speakers_feed, storage);
    setup.window.bytes = sizeof feed->storage;
    setup.capture.start = capture;
    setup.capture.bytes = sizeof capture->bytes;
    setup.clock = now;
    setup.tick_hz = tick_hz;
    return feedline_init((feedline_feed *)feed, &setup);
}

/* Starts `feed`, empty. Call it before the interrupt is on. */
static inline feedline_status speakers_init(speakers_feed *feed) {
    return speakers_init_as(feed, &feedline_counts_to_int8_with_steps_x1, NULL, NULL, 0);
}

/* The same, with a capture. `now` gives the time in ticks of `tick_hz`, or is null. */
static inline feedline_status speakers_init_capturing(speakers_feed *feed, speakers_capture *capture,
        feedline_clock now, uint32_t tick_hz) {
    return speakers_init_as(feed, &feedline_counts_to_int8_with_steps_capturing, capture, now, tick_hz);
}

/* Room for a plan's scales. It must start as zeros, and serves one feed. */
typedef struct speakers_plan_room {
    uint64_t words[(FEEDLINE_PLAN_BYTES + 41 * sizeof(feedline_channel) + 7) / 8];
} speakers_plan_room;

extern const feedline_loader feedline_counts_to_int8_with_steps_x1_loader;
extern const feedline_loader feedline_counts_to_int8_with_steps_capturing_loader;

/* As the next function, for firmware with several feeds of this recipe. */
static inline feedline_status speakers_load_plan_into(speakers_feed *feed, const void *words, size_t bytes,
        speakers_plan_room *room) {
    const feedline_plan_setup setup = {
        &feedline_counts_to_int8_with_steps_x1_loader, &feedline_counts_to_int8_with_steps_capturing_loader,
        &speakers_recipe, {0x392df704u, 0xd5680ad8u, 0x04ba6bc2u},
        NULL, {room, sizeof *room},
    };
    return feedline_load_plan((feedline_feed *)feed, &setup, words, bytes);
}

/* Makes `feed` follow a plan from `feedline export --plan`, or fails and leaves it as it was. The
 * words must stay where they are. Their checksum finds damage, but it is no signature. */
static inline feedline_status speakers_load_plan(speakers_feed *feed, const void *words, size_t bytes) {
    static speakers_plan_room room;
    return speakers_load_plan_into(feed, words, bytes, &room);
}

/* Checks a `TfLiteTensor *` of TFLite Micro. It is evaluated more than once. */
#define SPEAKERS_CHECK_TENSOR(feed, tensor) \
    (!(tensor) ? (feedline_status)FEEDLINE_STATUS_NULL \
               : speakers_check_input((feed), (tensor)->dims->data, (tensor)->dims->size, \
                     (int)(tensor)->type, (tensor)->params.scale, (tensor)->params.zero_point))

/* The rest are the functions of feedline.h, which describes them, with this recipe's types. */

static inline feedline_status speakers_self_test(speakers_feed *feed) {
    return feedline_self_test((feedline_feed *)feed);
}

static inline feedline_status speakers_check_input(const speakers_feed *feed, const int *dims, int rank,
        int element, float scale, int32_t zero_point) {
    return feedline_check_input((const feedline_feed *)feed, dims, rank, element, scale, zero_point);
}

static inline feedline_status speakers_push(speakers_feed *feed, const speakers_frame *frame) {
    feedline_feed *head = (feedline_feed *)feed;
    return FEEDLINE_PUSH(head, frame);
}

static inline feedline_status speakers_push_block(speakers_feed *feed, const speakers_frame *frames,
        size_t count) {
    return feedline_push_block((feedline_feed *)feed, frames, count);
}

static inline feedline_status speakers_lend(speakers_feed *feed, speakers_frame **frames, size_t *count) {
    void *first = NULL;
    feedline_status status = feedline_lend((feedline_feed *)feed, frames ? &first : NULL, count);
    if (frames) *frames = (speakers_frame *)first;
    return status;
}

static inline feedline_status speakers_lend_next(speakers_feed *feed, size_t wanted,
        speakers_frame **frames, size_t *count) {
    void *first = NULL;
    feedline_status status =
        feedline_lend_next((feedline_feed *)feed, wanted, frames ? &first : NULL, count);
    if (frames) *frames = (speakers_frame *)first;
    return status;
}

static inline feedline_status speakers_commit(speakers_feed *feed, size_t count) {
    return feedline_commit((feedline_feed *)feed, count);
}

static inline feedline_status speakers_lose(speakers_feed *feed, uint32_t count) {
    return feedline_lose((feedline_feed *)feed, count);
}

static inline bool speakers_advance(speakers_feed *feed) {
    feedline_feed *head = (feedline_feed *)feed;
    return FEEDLINE_ADVANCE(head);
}

static inline const speakers_sample *speakers_window(const speakers_feed *feed) {
    return (const speakers_sample *)feedline_window((const feedline_feed *)feed);
}

static inline feedline_status speakers_facts(const speakers_feed *feed, feedline_window_facts *facts) {
    return feedline_facts((const feedline_feed *)feed, facts);
}

/* Whether to reset the model's state before it takes the window, as TFLite Micro's Reset() does.
 * This model's state is none, so it never needs a reset. */
static inline bool speakers_needs_reset(const speakers_feed *feed) {
    (void)feed;
    return false;
}

static inline feedline_status speakers_count(const speakers_feed *feed, feedline_counts *counts) {
    return feedline_count((const feedline_feed *)feed, counts);
}

static inline feedline_status speakers_capture_pending(const speakers_feed *feed, const uint8_t **bytes,
        size_t *count) {
    return feedline_capture_pending((const feedline_feed *)feed, bytes, count);
}

static inline feedline_status speakers_capture_consume(speakers_feed *feed, size_t count) {
    return feedline_capture_consume((feedline_feed *)feed, count);
}

static inline feedline_status speakers_capture_flush(speakers_feed *feed) {
    return feedline_capture_flush((feedline_feed *)feed);
}

#ifdef __cplusplus
}
#endif

#endif

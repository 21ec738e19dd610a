/* The input pipeline that the model was trained with.
 *
 * Written by `feedline export`. Do not edit it; export again. */

#ifndef INPUT_FEEDLINE_H
#define INPUT_FEEDLINE_H

#include "feedline.h"

#if FEEDLINE_INTERFACE != 2
#error "input.h was exported by another version of feedline than feedline.h is from; export again"
#endif

/* The fingerprint of the lock that this was exported from. */
#define INPUT_FINGERPRINT 0xdede7460b8f547e5ull

/* The frames a second that the model was trained on. */
#define INPUT_RATE_HZ 16000.0f

/* A window has SIZE rows of CHANNELS samples, and starts HOP rows after the one before. */
#define INPUT_WINDOW_SIZE 49
#define INPUT_WINDOW_HOP 5
#define INPUT_CHANNELS 40
#define INPUT_WINDOW_LEN 1960
#define INPUT_WINDOW_BYTES (INPUT_WINDOW_LEN * sizeof(input_sample))

/* The scale and zero point of the model's input. */
#define INPUT_SCALE 0.01997656f
#define INPUT_ZERO_POINT (-6)

/* The classes that input_labels has. */
#define INPUT_LABEL_COUNT 3

/* To change one of these sizes, define it for every file that includes this one.
 * The ring's frames ride out a model which takes a little over one hop to run. */
#ifndef INPUT_RING_LEN
#define INPUT_RING_LEN 2000
#endif
/* As few samples as INPUT_WINDOW_LEN + 32 will do, with more copying. */
#ifndef INPUT_STORAGE_LEN
#define INPUT_STORAGE_LEN 3952
#endif
/* More bytes of records let a capture ride out longer stalls of its UART. */
#ifndef INPUT_CAPTURE_LEN
#define INPUT_CAPTURE_LEN 2509
#endif
/* More words for the signal steps let a plan have longer filters or larger spectra. */
#ifndef INPUT_STEP_WORDS
#define INPUT_STEP_WORDS 939
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* One reading of every channel. Fill it by name, so that no two axes can swap. */
typedef struct input_frame {
    /* At 32768 counts to a unit. */
    int16_t audio;
} input_frame;

/* What the model's input tensor holds. */
typedef int8_t input_sample;

/* All of a feed's storage. It must not move once it is initialised. */
typedef struct input_feed {
    union {
        feedline_feed head;
        uint64_t words[(FEEDLINE_FEED_BYTES + FEEDLINE_EVENTS_BYTES + FEEDLINE_STEPS_BYTES + 4 * INPUT_STEP_WORDS + 7) / 8];
    } state;
    input_frame ring[INPUT_RING_LEN] FEEDLINE_STARTS_A_LINE;
    input_sample storage[INPUT_STORAGE_LEN] FEEDLINE_STARTS_A_LINE;
} input_feed;

/* What a feed needs besides, to record what it sees for `feedline replay`. */
typedef struct input_capture {
    uint8_t bytes[FEEDLINE_CAPTURE_BYTES + FEEDLINE_EVENTS_BYTES + INPUT_CAPTURE_LEN];
} input_capture;

/* The classes in UTF-8, in the order of the model's outputs, and then a null. */
extern const char *const input_labels[INPUT_LABEL_COUNT + 1];

/* Where each value is in a row of a window, and its name in UTF-8. */
enum {
    INPUT_COLUMN_AUDIO_MEL0_173HZ = 0,
    INPUT_COLUMN_AUDIO_MEL1_223HZ = 1,
    INPUT_COLUMN_AUDIO_MEL2_276HZ = 2,
    INPUT_COLUMN_AUDIO_MEL3_332HZ = 3,
    INPUT_COLUMN_AUDIO_MEL4_392HZ = 4,
    INPUT_COLUMN_AUDIO_MEL5_455HZ = 5,
    INPUT_COLUMN_AUDIO_MEL6_521HZ = 6,
    INPUT_COLUMN_AUDIO_MEL7_591HZ = 7,
    INPUT_COLUMN_AUDIO_MEL8_666HZ = 8,
    INPUT_COLUMN_AUDIO_MEL9_744HZ = 9,
    INPUT_COLUMN_AUDIO_MEL10_828HZ = 10,
    INPUT_COLUMN_AUDIO_MEL11_916HZ = 11,
    INPUT_COLUMN_AUDIO_MEL12_1009HZ = 12,
    INPUT_COLUMN_AUDIO_MEL13_1107HZ = 13,
    INPUT_COLUMN_AUDIO_MEL14_1211HZ = 14,
    INPUT_COLUMN_AUDIO_MEL15_1321HZ = 15,
    INPUT_COLUMN_AUDIO_MEL16_1438HZ = 16,
    INPUT_COLUMN_AUDIO_MEL17_1561HZ = 17,
    INPUT_COLUMN_AUDIO_MEL18_1691HZ = 18,
    INPUT_COLUMN_AUDIO_MEL19_1829HZ = 19,
    INPUT_COLUMN_AUDIO_MEL20_1975HZ = 20,
    INPUT_COLUMN_AUDIO_MEL21_2129HZ = 21,
    INPUT_COLUMN_AUDIO_MEL22_2292HZ = 22,
    INPUT_COLUMN_AUDIO_MEL23_2464HZ = 23,
    INPUT_COLUMN_AUDIO_MEL24_2647HZ = 24,
    INPUT_COLUMN_AUDIO_MEL25_2839HZ = 25,
    INPUT_COLUMN_AUDIO_MEL26_3043HZ = 26,
    INPUT_COLUMN_AUDIO_MEL27_3259HZ = 27,
    INPUT_COLUMN_AUDIO_MEL28_3487HZ = 28,
    INPUT_COLUMN_AUDIO_MEL29_3728HZ = 29,
    INPUT_COLUMN_AUDIO_MEL30_3983HZ = 30,
    INPUT_COLUMN_AUDIO_MEL31_4253HZ = 31,
    INPUT_COLUMN_AUDIO_MEL32_4539HZ = 32,
    INPUT_COLUMN_AUDIO_MEL33_4840HZ = 33,
    INPUT_COLUMN_AUDIO_MEL34_5159HZ = 34,
    INPUT_COLUMN_AUDIO_MEL35_5497HZ = 35,
    INPUT_COLUMN_AUDIO_MEL36_5854HZ = 36,
    INPUT_COLUMN_AUDIO_MEL37_6232HZ = 37,
    INPUT_COLUMN_AUDIO_MEL38_6631HZ = 38,
    INPUT_COLUMN_AUDIO_MEL39_7053HZ = 39,
};
extern const char *const input_column_names[INPUT_CHANNELS];

extern const feedline_recipe input_recipe;
extern const feedline_kind feedline_counts_to_int8_with_steps_x1_with_events;
extern const feedline_kind feedline_counts_to_int8_with_steps_capturing_with_events;

/* Starts `feed` as one of `kind`. The next two functions say which. */
static inline feedline_status input_init_as(input_feed *feed, const feedline_kind *kind,
        input_capture *capture, feedline_clock now, uint32_t tick_hz) {
    feedline_setup setup;
    if (!feed) return FEEDLINE_STATUS_NULL;
    setup.version = 2;
    setup.kind = kind;
    setup.recipe = &input_recipe;
    setup.feed_bytes = sizeof feed->state;
    setup.ring = (char *)feed + offsetof(input_feed, ring);
    setup.ring_len = INPUT_RING_LEN;
    setup.window.start = (char *)feed + offsetof(input_feed, storage);
    setup.window.bytes = sizeof feed->storage;
    setup.capture.start = capture;
    setup.capture.bytes = sizeof capture->bytes;
    setup.clock = now;
    setup.tick_hz = tick_hz;
    return feedline_init((feedline_feed *)feed, &setup);
}

/* Starts `feed`, empty. Call it before the interrupt is on. */
static inline feedline_status input_init(input_feed *feed) {
    return input_init_as(feed, &feedline_counts_to_int8_with_steps_x1_with_events, NULL, NULL, 0);
}

/* The same, with a capture. `now` gives the time in ticks of `tick_hz`, or is null. */
static inline feedline_status input_init_capturing(input_feed *feed, input_capture *capture,
        feedline_clock now, uint32_t tick_hz) {
    return input_init_as(feed, &feedline_counts_to_int8_with_steps_capturing_with_events, capture, now, tick_hz);
}

/* Room for a plan's scales. It must start as zeros, and serves one feed. */
typedef struct input_plan_room {
    uint64_t words[(FEEDLINE_PLAN_BYTES + 41 * sizeof(feedline_channel) + 7) / 8];
} input_plan_room;

extern const feedline_loader feedline_counts_to_int8_with_steps_x1_with_events_loader;
extern const feedline_loader feedline_counts_to_int8_with_steps_capturing_with_events_loader;

/* As the next function, for firmware with several feeds of this recipe. */
static inline feedline_status input_load_plan_into(input_feed *feed, const void *words, size_t bytes,
        input_plan_room *room) {
    const feedline_plan_setup setup = {
        &feedline_counts_to_int8_with_steps_x1_with_events_loader, &feedline_counts_to_int8_with_steps_capturing_with_events_loader,
        &input_recipe, {0x392df704u, 0xa6ffbb59u, 0xd9437ef1u},
        NULL, {room, sizeof *room},
    };
    return feedline_load_plan((feedline_feed *)feed, &setup, words, bytes);
}

/* Makes `feed` follow a plan from `feedline export --plan`, or fails and leaves it as it was. The
 * words must stay where they are. Their checksum finds damage, but it is no signature. */
static inline feedline_status input_load_plan(input_feed *feed, const void *words, size_t bytes) {
    static input_plan_room room;
    return input_load_plan_into(feed, words, bytes, &room);
}

/* Checks a `TfLiteTensor *` of TFLite Micro. It is evaluated more than once. */
#define INPUT_CHECK_TENSOR(feed, tensor) \
    (!(tensor) ? (feedline_status)FEEDLINE_STATUS_NULL \
               : input_check_input((feed), (tensor)->dims->data, (tensor)->dims->size, \
                     (int)(tensor)->type, (tensor)->params.scale, (tensor)->params.zero_point))

/* The rest are the functions of feedline.h, which describes them, with this recipe's types. */

static inline feedline_status input_self_test(input_feed *feed) {
    return feedline_self_test((feedline_feed *)feed);
}

static inline feedline_status input_check_input(const input_feed *feed, const int *dims, int rank,
        int element, float scale, int32_t zero_point) {
    return feedline_check_input((const feedline_feed *)feed, dims, rank, element, scale, zero_point);
}

static inline feedline_status input_push(input_feed *feed, const input_frame *frame) {
    feedline_feed *head = (feedline_feed *)feed;
    return FEEDLINE_PUSH(head, frame);
}

static inline feedline_status input_push_block(input_feed *feed, const input_frame *frames,
        size_t count) {
    return feedline_push_block((feedline_feed *)feed, frames, count);
}

static inline feedline_status input_lend(input_feed *feed, input_frame **frames, size_t *count) {
    void *first = NULL;
    feedline_status status = feedline_lend((feedline_feed *)feed, frames ? &first : NULL, count);
    if (frames) *frames = (input_frame *)first;
    return status;
}

static inline feedline_status input_lend_next(input_feed *feed, size_t wanted,
        input_frame **frames, size_t *count) {
    void *first = NULL;
    feedline_status status =
        feedline_lend_next((feedline_feed *)feed, wanted, frames ? &first : NULL, count);
    if (frames) *frames = (input_frame *)first;
    return status;
}

static inline feedline_status input_commit(input_feed *feed, size_t count) {
    return feedline_commit((feedline_feed *)feed, count);
}

static inline feedline_status input_lose(input_feed *feed, uint32_t count) {
    return feedline_lose((feedline_feed *)feed, count);
}

static inline bool input_advance(input_feed *feed) {
    feedline_feed *head = (feedline_feed *)feed;
    return FEEDLINE_ADVANCE(head);
}

static inline const input_sample *input_window(const input_feed *feed) {
    return (const input_sample *)feedline_window((const feedline_feed *)feed);
}

static inline feedline_status input_facts(const input_feed *feed, feedline_window_facts *facts) {
    return feedline_facts((const feedline_feed *)feed, facts);
}

/* Whether to reset the model's state before it takes the window, as TFLite Micro's Reset() does.
 * This model's state is none, so it never needs a reset. */
static inline bool input_needs_reset(const input_feed *feed) {
    (void)feed;
    return false;
}

/* What the model's output tensor holds: probabilities, in 256ths, less 128. */
typedef int8_t input_score;
#define INPUT_SCORE_COUNT 3

/* Gives the detector the model's scores for the window, and says whether it detects a class.
 * `*found` is then that class's place in input_labels. */
static inline bool input_detect(input_feed *feed, const input_score *scores, int *found) {
    return !feedline_detect((feedline_feed *)feed, FEEDLINE_INT8, scores, INPUT_SCORE_COUNT, found)
            && *found >= 0;
}

static inline feedline_status input_count(const input_feed *feed, feedline_counts *counts) {
    return feedline_count((const feedline_feed *)feed, counts);
}

static inline feedline_status input_capture_pending(const input_feed *feed, const uint8_t **bytes,
        size_t *count) {
    return feedline_capture_pending((const feedline_feed *)feed, bytes, count);
}

static inline feedline_status input_capture_consume(input_feed *feed, size_t count) {
    return feedline_capture_consume((feedline_feed *)feed, count);
}

static inline feedline_status input_capture_flush(input_feed *feed) {
    return feedline_capture_flush((feedline_feed *)feed);
}

#ifdef __cplusplus
}
#endif

#endif

/* The input pipeline that the model was trained with.
 *
 * Written by `feedline export`. Do not edit it; export again. */

#ifndef JOINED_FEEDLINE_H
#define JOINED_FEEDLINE_H

#include "feedline.h"

#if FEEDLINE_INTERFACE != 2
#error "joined.h was exported by another version of feedline than feedline.h is from; export again"
#endif

/* The fingerprint of the lock that this was exported from. */
#define JOINED_FINGERPRINT 0x8c0ce385af0a50d9ull

/* The frames a second that the model was trained on. */
#define JOINED_RATE_HZ 50.0f

/* A window has SIZE rows of CHANNELS samples, and starts HOP rows after the one before. */
#define JOINED_WINDOW_SIZE 50
#define JOINED_WINDOW_HOP 25
#define JOINED_CHANNELS 6
#define JOINED_WINDOW_LEN 300
#define JOINED_WINDOW_BYTES (JOINED_WINDOW_LEN * sizeof(joined_sample))

/* The scale and zero point of the model's input. */
#define JOINED_SCALE 0.05f
#define JOINED_ZERO_POINT (3)

/* The classes that joined_labels has. */
#define JOINED_LABEL_COUNT 0

/* To change one of these sizes, define it for every file that includes this one.
 * The ring's frames ride out a model which takes a little over one hop to run. */
#ifndef JOINED_RING_LEN
#define JOINED_RING_LEN 31
#endif
/* As few samples as JOINED_WINDOW_LEN will do, with more copying. */
#ifndef JOINED_STORAGE_LEN
#define JOINED_STORAGE_LEN 600
#endif
/* More bytes of records let a capture ride out longer stalls of its UART. */
#ifndef JOINED_CAPTURE_LEN
#define JOINED_CAPTURE_LEN 3436
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* One reading of every channel. Fill it by name, so that no two axes can swap. */
typedef struct joined_frame {
    /* From -2.1445313 to 1.0385742 in the training logs, at 4096 counts to a unit. */
    int16_t ax;
    /* From -0.5644531 to 1.3110352 in the training logs, at 4096 counts to a unit. */
    int16_t ay;
    /* From -1.3444824 to 1.0283203 in the training logs, at 4096 counts to a unit. */
    int16_t az;
    /* From -1.9782678 to 2.1955895 in the training logs, at 938.7 counts to a unit. */
    int16_t wx;
    /* From -4.6127625 to 6.0796847 in the training logs, at 938.7 counts to a unit. */
    int16_t wy;
    /* From -2.2413976 to 1.8312559 in the training logs, at 938.7 counts to a unit. */
    int16_t wz;
} joined_frame;

/* The part of a frame that comes from a sensor with 101.3 frames a second in the training logs. */
typedef struct joined_acc_frame {
    int16_t ax;
    int16_t ay;
    int16_t az;
} joined_acc_frame;

/* The frames that its ring holds, while the model runs and the other sensors catch up. */
#ifndef JOINED_ACC_RING_LEN
#define JOINED_ACC_RING_LEN 126
#endif

/* The part of a frame that comes from a sensor with 49.0 frames a second in the training logs. */
typedef struct joined_gyro_frame {
    int16_t wx;
    int16_t wy;
    int16_t wz;
} joined_gyro_frame;

/* The frames that its ring holds, while the model runs and the other sensors catch up. */
#ifndef JOINED_GYRO_RING_LEN
#define JOINED_GYRO_RING_LEN 61
#endif

extern const int32_t joined_alignment[38];

/* What the model's input tensor holds. */
typedef int8_t joined_sample;

/* All of a feed's storage. It must not move once it is initialised. */
typedef struct joined_feed {
    union {
        feedline_feed head;
        uint64_t words[(FEEDLINE_FEED_BYTES + 7) / 8];
    } state;
    joined_frame ring[JOINED_RING_LEN] FEEDLINE_STARTS_A_LINE;
    joined_sample storage[JOINED_STORAGE_LEN] FEEDLINE_STARTS_A_LINE;
    uint64_t sensors[(FEEDLINE_SENSORS_BYTES(2) + 7
            + 4 * (3 * JOINED_ACC_RING_LEN + 3 * JOINED_GYRO_RING_LEN + 188)) / 8];
} joined_feed;

/* What a feed needs besides, to record what it sees for `feedline replay`. */
typedef struct joined_capture {
    uint8_t bytes[FEEDLINE_CAPTURE_BYTES + JOINED_CAPTURE_LEN];
    uint8_t journal[464];
} joined_capture;

/* The classes in UTF-8, in the order of the model's outputs, and then a null. */
extern const char *const joined_labels[JOINED_LABEL_COUNT + 1];

/* Where each value is in a row of a window, and its name in UTF-8. */
enum {
    JOINED_COLUMN_AX = 0,
    JOINED_COLUMN_AY = 1,
    JOINED_COLUMN_AZ = 2,
    JOINED_COLUMN_WX = 3,
    JOINED_COLUMN_WY = 4,
    JOINED_COLUMN_WZ = 5,
};
extern const char *const joined_column_names[JOINED_CHANNELS];

extern const feedline_recipe joined_recipe;

/* Starts `feed` as one of `kind`. The next two functions say which. */
static inline feedline_status joined_init_as(joined_feed *feed, const feedline_kind *kind,
        joined_capture *capture, feedline_clock now, uint32_t tick_hz) {
    feedline_setup setup;
    if (!feed) return FEEDLINE_STATUS_NULL;
    setup.version = 2;
    setup.kind = kind;
    setup.recipe = &joined_recipe;
    setup.feed_bytes = sizeof feed->state;
    setup.ring = (char *)feed + offsetof(joined_feed, ring);
    setup.ring_len = JOINED_RING_LEN;
    setup.window.start = (char *)feed + offsetof(joined_feed, storage);
    setup.window.bytes = sizeof feed->storage;
    setup.capture.start = capture;
    setup.capture.bytes = sizeof capture->bytes;
    setup.clock = now;
    setup.tick_hz = tick_hz;
    static const size_t ring_lens[] = {JOINED_ACC_RING_LEN, JOINED_GYRO_RING_LEN};
    feedline_sensor_setup sensors;
    sensors.kind = capture ? &feedline_sensors_of_counts_capturing : &feedline_sensors_of_counts;
    sensors.alignment = joined_alignment;
    sensors.alignment_len = 38;
    sensors.ring_lens = ring_lens;
    sensors.bytes = sizeof feed->sensors;
    sensors.journal.start = capture ? capture->journal : NULL;
    sensors.journal.bytes = sizeof capture->journal;
    feedline_status status = feedline_init((feedline_feed *)feed, &setup);
    if (status) return status;
    return feedline_sensors_init((feedline_sensors *)feed->sensors, (feedline_feed *)feed, &sensors);
}

/* Starts `feed`, empty. Call it before the interrupt is on. */
static inline feedline_status joined_init(joined_feed *feed) {
    return joined_init_as(feed, &feedline_counts_to_int8_x6, NULL, NULL, 0);
}

/* The same, with a capture. `now` gives the time in ticks of `tick_hz`, or is null. */
static inline feedline_status joined_init_capturing(joined_feed *feed, joined_capture *capture,
        feedline_clock now, uint32_t tick_hz) {
    return joined_init_as(feed, &feedline_counts_to_int8_capturing, capture, now, tick_hz);
}

/* Room for a plan's scales. It must start as zeros, and serves one feed. */
typedef struct joined_plan_room {
    uint64_t words[(FEEDLINE_PLAN_BYTES + 6 * sizeof(feedline_channel) + 7) / 8];
} joined_plan_room;

extern const feedline_loader feedline_counts_to_int8_x6_loader;
extern const feedline_loader feedline_counts_to_int8_capturing_loader;

/* As the next function, for firmware with several feeds of this recipe. */
static inline feedline_status joined_load_plan_into(joined_feed *feed, const void *words, size_t bytes,
        joined_plan_room *room) {
    const feedline_plan_setup setup = {
        &feedline_counts_to_int8_x6_loader, &feedline_counts_to_int8_capturing_loader,
        &joined_recipe, {0xeb87679eu, 0x900de6b8u, 0x04ba6bc2u},
        (feedline_sensors *)(feed ? feed->sensors : NULL), {room, sizeof *room},
    };
    return feedline_load_plan((feedline_feed *)feed, &setup, words, bytes);
}

/* Makes `feed` follow a plan from `feedline export --plan`, or fails and leaves it as it was. The
 * words must stay where they are. Their checksum finds damage, but it is no signature. */
static inline feedline_status joined_load_plan(joined_feed *feed, const void *words, size_t bytes) {
    static joined_plan_room room;
    return joined_load_plan_into(feed, words, bytes, &room);
}

/* Checks a `TfLiteTensor *` of TFLite Micro. It is evaluated more than once. */
#define JOINED_CHECK_TENSOR(feed, tensor) \
    (!(tensor) ? (feedline_status)FEEDLINE_STATUS_NULL \
               : joined_check_input((feed), (tensor)->dims->data, (tensor)->dims->size, \
                     (int)(tensor)->type, (tensor)->params.scale, (tensor)->params.zero_point))

/* The rest are the functions of feedline.h, which describes them, with this recipe's types. */

static inline feedline_status joined_self_test(joined_feed *feed) {
    return feedline_self_test((feedline_feed *)feed);
}

static inline feedline_status joined_check_input(const joined_feed *feed, const int *dims, int rank,
        int element, float scale, int32_t zero_point) {
    return feedline_check_input((const feedline_feed *)feed, dims, rank, element, scale, zero_point);
}

static inline feedline_status joined_push(joined_feed *feed, const joined_frame *frame) {
    feedline_feed *head = (feedline_feed *)feed;
    return FEEDLINE_PUSH(head, frame);
}

static inline feedline_status joined_push_block(joined_feed *feed, const joined_frame *frames,
        size_t count) {
    return feedline_push_block((feedline_feed *)feed, frames, count);
}

static inline feedline_status joined_lend(joined_feed *feed, joined_frame **frames, size_t *count) {
    void *first = NULL;
    feedline_status status = feedline_lend((feedline_feed *)feed, frames ? &first : NULL, count);
    if (frames) *frames = (joined_frame *)first;
    return status;
}

static inline feedline_status joined_lend_next(joined_feed *feed, size_t wanted,
        joined_frame **frames, size_t *count) {
    void *first = NULL;
    feedline_status status =
        feedline_lend_next((feedline_feed *)feed, wanted, frames ? &first : NULL, count);
    if (frames) *frames = (joined_frame *)first;
    return status;
}

static inline feedline_status joined_commit(joined_feed *feed, size_t count) {
    return feedline_commit((feedline_feed *)feed, count);
}

static inline feedline_status joined_lose(joined_feed *feed, uint32_t count) {
    return feedline_lose((feedline_feed *)feed, count);
}

/* `when` is in microseconds. Push either each sensor's frames or whole ones, and not both. */
static inline feedline_status joined_push_acc(joined_feed *feed, const joined_acc_frame *frame,
        uint32_t when) {
    return feedline_sensors_push((feedline_sensors *)(feed ? feed->sensors : NULL), 0, frame, when);
}

static inline feedline_status joined_lose_acc(joined_feed *feed, uint32_t count) {
    return feedline_sensors_lose((feedline_sensors *)(feed ? feed->sensors : NULL), 0, count);
}

static inline feedline_status joined_lost_acc(joined_feed *feed, uint32_t *lost) {
    return feedline_sensors_lost((feedline_sensors *)(feed ? feed->sensors : NULL), 0, lost);
}

/* `when` is in microseconds. Push either each sensor's frames or whole ones, and not both. */
static inline feedline_status joined_push_gyro(joined_feed *feed, const joined_gyro_frame *frame,
        uint32_t when) {
    return feedline_sensors_push((feedline_sensors *)(feed ? feed->sensors : NULL), 1, frame, when);
}

static inline feedline_status joined_lose_gyro(joined_feed *feed, uint32_t count) {
    return feedline_sensors_lose((feedline_sensors *)(feed ? feed->sensors : NULL), 1, count);
}

static inline feedline_status joined_lost_gyro(joined_feed *feed, uint32_t *lost) {
    return feedline_sensors_lost((feedline_sensors *)(feed ? feed->sensors : NULL), 1, lost);
}

static inline bool joined_advance(joined_feed *feed) {
    return feedline_sensors_advance((feedline_sensors *)(feed ? feed->sensors : NULL));
}

static inline const joined_sample *joined_window(const joined_feed *feed) {
    return (const joined_sample *)feedline_window((const feedline_feed *)feed);
}

static inline feedline_status joined_facts(const joined_feed *feed, feedline_window_facts *facts) {
    return feedline_facts((const feedline_feed *)feed, facts);
}

/* Whether to reset the model's state before it takes the window, as TFLite Micro's Reset() does.
 * This model's state is none, so it never needs a reset. */
static inline bool joined_needs_reset(const joined_feed *feed) {
    (void)feed;
    return false;
}

static inline feedline_status joined_count(const joined_feed *feed, feedline_counts *counts) {
    return feedline_count((const feedline_feed *)feed, counts);
}

static inline feedline_status joined_capture_pending(const joined_feed *feed, const uint8_t **bytes,
        size_t *count) {
    return feedline_capture_pending((const feedline_feed *)feed, bytes, count);
}

static inline feedline_status joined_capture_consume(joined_feed *feed, size_t count) {
    return feedline_capture_consume((feedline_feed *)feed, count);
}

static inline feedline_status joined_capture_flush(joined_feed *feed) {
    return feedline_sensors_flush((feedline_sensors *)(feed ? feed->sensors : NULL));
}

#ifdef __cplusplus
}
#endif

#endif

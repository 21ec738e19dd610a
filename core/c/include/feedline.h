/* feedline's C library. Firmware calls it through the typed functions that `feedline export --c`
 * writes, which have the same names after their prefix.
 *
 * Made by cbindgen from the library's source. Do not edit it. */

#ifndef FEEDLINE_H
#define FEEDLINE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The bytes of the library's own state: in any feed, and what signal steps, events and a capture
 * add. Where there may be several cores, the two ends of the ring are in separate cache lines. */
#if (defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M') || \
    (defined(__riscv) && __riscv_xlen == 32 && !defined(__linux__))
#define FEEDLINE_FEED_BYTES 280
#define FEEDLINE_STEPS_BYTES 240
#define FEEDLINE_EVENTS_BYTES 184
#define FEEDLINE_CAPTURE_BYTES 208
#define FEEDLINE_SENSORS_BYTES(count) (104 + 128 * (count))
#define FEEDLINE_PLAN_BYTES 640
#else
#define FEEDLINE_FEED_BYTES 1280
#define FEEDLINE_STEPS_BYTES 512
#define FEEDLINE_EVENTS_BYTES 304
#define FEEDLINE_CAPTURE_BYTES 384
#define FEEDLINE_SENSORS_BYTES(count) (256 + 768 * (count))
#define FEEDLINE_PLAN_BYTES 1280
#endif

/* If DMA fills a ring in cached memory, define FEEDLINE_CACHE_LINE as the bytes of a line, for every
 * file. The ring then shares no line with the rest of its feed. */
#ifdef FEEDLINE_CACHE_LINE
#define FEEDLINE_STARTS_A_LINE __attribute__((aligned(FEEDLINE_CACHE_LINE)))
#else
#define FEEDLINE_STARTS_A_LINE
#endif

/* feedline_push and feedline_advance, with the check of the feed in line, where most of it folds
 * away. They evaluate `feed` more than once. */
#define FEEDLINE_IS_READY(feed) \
    ((feed) != NULL && (uintptr_t)(feed) % sizeof(void *) == 0 && (feed)->seal == (uintptr_t)(feed))
#define FEEDLINE_PUSH(feed, frame) \
    (FEEDLINE_IS_READY(feed) ? (feed)->push((feed)->intake, frame) : feedline_push(feed, frame))
#define FEEDLINE_ADVANCE(feed) (FEEDLINE_IS_READY(feed) && (feed)->advance((feed)->pipeline))

/**
 * The type of a tensor of floats, with the number of TFLite's `kTfLiteFloat32`.
 */
#define FEEDLINE_FLOAT32 1

/**
 * The type of a tensor of int8, with the number of TFLite's `kTfLiteInt8`.
 */
#define FEEDLINE_INT8 9

/**
 * The type of a tensor of uint8, with the number of TFLite's `kTfLiteUInt8`.
 */
#define FEEDLINE_UINT8 3

/**
 * Changes whenever files that were exported earlier would no longer fit this library.
 */
#define FEEDLINE_INTERFACE 2

/**
 * What a call came to. `feedline_status_text` says it in words.
 */
enum feedline_status
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : int32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    /**
     * It did what was asked.
     */
    FEEDLINE_STATUS_OK = 0,
    /**
     * The ring was full, so frames were lost and counted.
     */
    FEEDLINE_STATUS_FULL = 1,
    /**
     * A pointer is null.
     */
    FEEDLINE_STATUS_NULL = 2,
    /**
     * A pointer is not aligned for what it points to.
     */
    FEEDLINE_STATUS_MISALIGNED = 3,
    /**
     * Storage is too small, or a count is more than was lent.
     */
    FEEDLINE_STATUS_SHORT = 4,
    /**
     * The feed was not initialised where it is now.
     */
    FEEDLINE_STATUS_NOT_READY = 5,
    /**
     * The exported files are from another version than the library.
     */
    FEEDLINE_STATUS_VERSION = 6,
    /**
     * The recipe's constants are not ones that `feedline export` writes.
     */
    FEEDLINE_STATUS_RECIPE = 7,
    /**
     * The self-test gave other bytes than the desktop's.
     */
    FEEDLINE_STATUS_SELF_TEST = 8,
    /**
     * The model's input has another shape than the windows.
     */
    FEEDLINE_STATUS_TENSOR_SHAPE = 9,
    /**
     * The model's input has another type than the windows.
     */
    FEEDLINE_STATUS_TENSOR_TYPE = 10,
    /**
     * The model's input has another scale or zero point than the windows.
     */
    FEEDLINE_STATUS_TENSOR_SCALE = 11,
    /**
     * The feed has no capture.
     */
    FEEDLINE_STATUS_NO_CAPTURE = 12,
    /**
     * The feed has no detector, no window waits for scores, or these are not one for each label.
     */
    FEEDLINE_STATUS_SCORES = 13,
    /**
     * The bytes are no plan, or not just one, or do not match its checksum.
     */
    FEEDLINE_STATUS_PLAN_DAMAGED = 14,
    /**
     * The plan is for other frames, another window shape, other classes or another form of model.
     */
    FEEDLINE_STATUS_PLAN_UNLIKE = 15,
    /**
     * The plan has a step, a trigger or a version that this firmware has no code for, or only one
     * of the two has signal steps, or a detector.
     */
    FEEDLINE_STATUS_PLAN_CODE = 16,
    /**
     * The room for the plan's scales belongs to another feed.
     */
    FEEDLINE_STATUS_PLAN_ROOM = 17,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum feedline_status feedline_status;
#else
typedef int32_t feedline_status;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

/**
 * The code for some signal steps. Firmware links only the kernels that its exported files name.
 */
typedef struct feedline_kernel feedline_kernel;

/**
 * The code for one type of reading, one type of model input and, for some, one number of channels.
 */
typedef struct feedline_kind feedline_kind;

/**
 * The code that loads a plan into one kind of feed. It has that kind's name, and `_loader`.
 */
typedef struct feedline_loader feedline_loader;

/**
 * The code that joins sensors, for one type of reading, with a capture or without.
 */
typedef struct feedline_sensor_kind feedline_sensor_kind;

/**
 * Joined sensors, at the start of their storage. Each interrupt uses its own inlet, and the main
 * loop the joiner, so none borrows another's part.
 */
typedef struct feedline_sensors feedline_sensors;

/**
 * A kind of feed's own `feedline_push`.
 */
typedef feedline_status (*feedline_push_fn)(void*, const void*);

/**
 * A kind of feed's own `feedline_advance`.
 */
typedef bool (*feedline_advance_fn)(void*);

/**
 * A feed, at the start of its storage. Its fields are for `FEEDLINE_PUSH` and `FEEDLINE_ADVANCE`.
 */
typedef struct feedline_feed {
    /**
     * Its own address, once it is ready. Its parts point at each other, so it cannot move.
     */
    size_t seal;
    void *intake;
    feedline_push_fn push;
    void *pipeline;
    feedline_advance_fn advance;
} feedline_feed;

/**
 * One column of a window, and how it is scaled.
 */
typedef struct feedline_channel {
    /**
     * From counts to int8, a line with 16 bits of fraction.
     */
    int32_t slope;
    /**
     * That line's value at 0 counts.
     */
    int32_t intercept;
    /**
     * The least count that the line is applied to.
     */
    int16_t low;
    /**
     * The greatest count that it is applied to.
     */
    int16_t high;
    /**
     * The mean, in the units of the training logs.
     */
    float mean;
    /**
     * The standard deviation, in those units.
     */
    float deviation;
    /**
     * The counts in one unit; 1 for floats that are scaled as they are.
     */
    float counts_per_unit;
    /**
     * The scale of an int8 model's input.
     */
    float scale;
    /**
     * The zero point of an int8 model's input.
     */
    int8_t zero_point;
    /**
     * Its name, in UTF-8.
     */
    const char *name;
    /**
     * The bytes of the name.
     */
    size_t name_len;
} feedline_channel;

/**
 * What turns frames into the rows of a window.
 */
typedef struct feedline_signal {
    /**
     * The channels of a frame.
     */
    const struct feedline_channel *inputs;
    /**
     * The length of `inputs`.
     */
    size_t input_count;
    /**
     * The steps, as the words of the lock's plan.
     */
    const int32_t *plan;
    /**
     * The length of `plan`.
     */
    size_t plan_len;
    /**
     * The code for those steps.
     */
    const struct feedline_kernel *const *kernels;
    /**
     * The length of `kernels`.
     */
    size_t kernel_count;
    /**
     * A checksum of the steps, and of the rows that the self-test must make.
     */
    uint32_t test_digest;
} feedline_signal;

/**
 * Everything that decides how frames become windows. It stays in flash.
 */
typedef struct feedline_recipe {
    /**
     * Names the lock that this was exported from.
     */
    uint64_t fingerprint;
    /**
     * The columns of a window.
     */
    const struct feedline_channel *channels;
    /**
     * The length of `channels`.
     */
    size_t channel_count;
    /**
     * The rows of a window.
     */
    size_t size;
    /**
     * The rows from the start of one window to the start of the next.
     */
    size_t hop;
    /**
     * Whether windows go on across a gap, rather than start afresh.
     */
    bool flags_gaps;
    /**
     * Frames a second.
     */
    float rate_hz;
    /**
     * Frames for the self-test.
     */
    const void *test_frames;
    /**
     * The frames in `test_frames`.
     */
    size_t test_frame_count;
    /**
     * The samples that they must give.
     */
    const void *test_expected;
    /**
     * The samples in `test_expected`.
     */
    size_t test_expected_len;
    /**
     * The signal steps, or null.
     */
    const struct feedline_signal *signal;
    /**
     * The words of the trigger and the detector, of which the first counts them all; or null.
     */
    const int32_t *events;
} feedline_recipe;

/**
 * Storage that is lent to a feed for as long as it is used.
 */
typedef struct feedline_region {
    /**
     * Its first byte.
     */
    void *start;
    /**
     * How many bytes it has.
     */
    size_t bytes;
} feedline_region;

/**
 * Gives the time in ticks, which may wrap.
 */
typedef uint32_t (*feedline_clock)(void);

/**
 * What `feedline_init` makes a feed of. Only what it points to has to last.
 */
typedef struct feedline_setup {
    /**
     * The `FEEDLINE_INTERFACE` that the files were exported for.
     */
    uint32_t version;
    /**
     * The code that fits the recipe.
     */
    const struct feedline_kind *kind;
    /**
     * The constants.
     */
    const struct feedline_recipe *recipe;
    /**
     * The bytes at the feed's address; `FEEDLINE_FEED_BYTES`, and the room of any steps and events.
     */
    size_t feed_bytes;
    /**
     * The ring's frames.
     */
    void *ring;
    /**
     * How many it has room for.
     */
    size_t ring_len;
    /**
     * Room for at least one window; twice that saves copying.
     */
    struct feedline_region window;
    /**
     * For a kind that captures, room for its state and its records.
     */
    struct feedline_region capture;
    /**
     * For a kind that captures, the device's clock, or null.
     */
    feedline_clock clock;
    /**
     * The clock's ticks a second.
     */
    uint32_t tick_hz;
} feedline_setup;

/**
 * What there is to know of a window beside its samples.
 */
typedef struct feedline_window_facts {
    /**
     * How many frames were lost between the end of the window before and the end of this one.
     */
    uint32_t lost;
    /**
     * Whether frames are missing inside it, which takes `on_gap = "flag"`.
     */
    bool has_gap;
    /**
     * Whether it starts one hop after the one before. If not, reset a streaming model's state.
     */
    bool follows;
} feedline_window_facts;

/**
 * Where the frames are that were pushed or reported lost. The first three add up to them all.
 */
typedef struct feedline_counts {
    /**
     * Taken by the feed, wrapping.
     */
    size_t delivered;
    /**
     * In the ring.
     */
    size_t waiting;
    /**
     * Lost to a full ring, or reported with `feedline_lose`, wrapping.
     */
    uint32_t lost;
    /**
     * Delivered, but in no record of the capture, because its sink was too slow.
     */
    uint64_t dropped;
} feedline_counts;

/**
 * What a plan must fit, and where its scales go.
 */
typedef struct feedline_plan_setup {
    /**
     * The loader of the kind that the feed was started as, if that has no capture.
     */
    const struct feedline_loader *loader;
    /**
     * The same, if it has one.
     */
    const struct feedline_loader *capturing_loader;
    /**
     * The constants that the feed was started with.
     */
    const struct feedline_recipe *recipe;
    /**
     * Hashes of the frames, of the classes, and of the form of the model.
     */
    uint32_t digests[3];
    /**
     * The feed's joined sensors, or null.
     */
    struct feedline_sensors *sensors;
    /**
     * `FEEDLINE_PLAN_BYTES`, and a `feedline_channel` for each of the recipe's. It must start as
     * zeros, and belongs to the first feed that loads a plan into it.
     */
    struct feedline_region room;
} feedline_plan_setup;

/**
 * What `feedline_sensors_init` makes joined sensors of. Only `alignment` and the storage have to last.
 */
typedef struct feedline_sensor_setup {
    /**
     * The code that fits the feed.
     */
    const struct feedline_sensor_kind *kind;
    /**
     * The words of the lock's alignment.
     */
    const int32_t *alignment;
    /**
     * The length of `alignment`.
     */
    size_t alignment_len;
    /**
     * The frames in each sensor's ring.
     */
    const size_t *ring_lens;
    /**
     * The bytes at the sensors' address, which hold their state and their rings.
     */
    size_t bytes;
    /**
     * For a kind that captures, room for the record that is in the making.
     */
    struct feedline_region journal;
} feedline_sensor_setup;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

/**
 * From counts to int8.
 */
extern const struct feedline_kind feedline_counts_to_int8;

/**
 * The same, with a capture.
 */
extern const struct feedline_kind feedline_counts_to_int8_capturing;

/**
 * From counts to floats.
 */
extern const struct feedline_kind feedline_counts_to_float;

/**
 * The same, with a capture.
 */
extern const struct feedline_kind feedline_counts_to_float_capturing;

/**
 * From floats to int8.
 */
extern const struct feedline_kind feedline_floats_to_int8;

/**
 * The same, with a capture.
 */
extern const struct feedline_kind feedline_floats_to_int8_capturing;

/**
 * From floats to floats.
 */
extern const struct feedline_kind feedline_floats_to_float;

/**
 * The same, with a capture.
 */
extern const struct feedline_kind feedline_floats_to_float_capturing;

/**
 * From counts to int8, faster, for 1 channel.
 */
extern const struct feedline_kind feedline_counts_to_int8_x1;

/**
 * From counts to int8, faster, for 2 channels.
 */
extern const struct feedline_kind feedline_counts_to_int8_x2;

/**
 * From counts to int8, faster, for 3 channels.
 */
extern const struct feedline_kind feedline_counts_to_int8_x3;

/**
 * From counts to int8, faster, for 4 channels.
 */
extern const struct feedline_kind feedline_counts_to_int8_x4;

/**
 * From counts to int8, faster, for 5 channels.
 */
extern const struct feedline_kind feedline_counts_to_int8_x5;

/**
 * From counts to int8, faster, for 6 channels.
 */
extern const struct feedline_kind feedline_counts_to_int8_x6;

/**
 * From counts to int8, faster, for 7 channels.
 */
extern const struct feedline_kind feedline_counts_to_int8_x7;

/**
 * From counts to int8, faster, for 8 channels.
 */
extern const struct feedline_kind feedline_counts_to_int8_x8;

/**
 * From counts to int8, faster, for 9 channels.
 */
extern const struct feedline_kind feedline_counts_to_int8_x9;

/**
 * From counts through signal steps to int8.
 */
extern const struct feedline_kind feedline_counts_to_int8_with_steps;

/**
 * The same, with a capture.
 */
extern const struct feedline_kind feedline_counts_to_int8_with_steps_capturing;

/**
 * From counts through signal steps to floats.
 */
extern const struct feedline_kind feedline_counts_to_float_with_steps;

/**
 * The same, with a capture.
 */
extern const struct feedline_kind feedline_counts_to_float_with_steps_capturing;

/**
 * From floats through signal steps to int8.
 */
extern const struct feedline_kind feedline_floats_to_int8_with_steps;

/**
 * The same, with a capture.
 */
extern const struct feedline_kind feedline_floats_to_int8_with_steps_capturing;

/**
 * From floats through signal steps to floats.
 */
extern const struct feedline_kind feedline_floats_to_float_with_steps;

/**
 * The same, with a capture.
 */
extern const struct feedline_kind feedline_floats_to_float_with_steps_capturing;

/**
 * From counts through signal steps to int8, faster, for 1 channel.
 */
extern const struct feedline_kind feedline_counts_to_int8_with_steps_x1;

/**
 * From counts through signal steps to int8, faster, for 3 channels.
 */
extern const struct feedline_kind feedline_counts_to_int8_with_steps_x3;

/**
 * From counts through signal steps to int8, faster, for 6 channels.
 */
extern const struct feedline_kind feedline_counts_to_int8_with_steps_x6;

/**
 * For sensors that give counts.
 */
extern const struct feedline_sensor_kind feedline_sensors_of_counts;

/**
 * The same, with a capture.
 */
extern const struct feedline_sensor_kind feedline_sensors_of_counts_capturing;

/**
 * For sensors that give floats.
 */
extern const struct feedline_sensor_kind feedline_sensors_of_floats;

/**
 * The same, with a capture.
 */
extern const struct feedline_sensor_kind feedline_sensors_of_floats_capturing;

/**
 * A sentence that says what `status` means. It is never null.
 */
const char *feedline_status_text(int32_t status);

/**
 * Starts a feed, empty. No interrupt may push to it meanwhile, and it must not move afterwards.
 */
feedline_status feedline_init(struct feedline_feed *feed, const struct feedline_setup *setup);

/**
 * Checks that this build on this chip computes the desktop's bytes. Call it at boot, since it
 * drops the window in the making.
 */
feedline_status feedline_self_test(struct feedline_feed *feed);

/**
 * Checks that the interpreter's input tensor takes this feed's windows. `element` is
 * `FEEDLINE_INT8`, or `FEEDLINE_FLOAT32`, for which `scale` and `zero_point` do not count.
 */
feedline_status feedline_check_input(const struct feedline_feed *feed,
                                     const int *dims,
                                     int rank,
                                     int element,
                                     float scale,
                                     int32_t zero_point);

/**
 * In the interrupt: adds a frame, or counts it as lost if the ring is full. It never waits.
 */
feedline_status feedline_push(struct feedline_feed *feed, const void *frame);

/**
 * In the interrupt: adds as many of `count` frames as fit, and counts the rest as lost.
 */
feedline_status feedline_push_block(struct feedline_feed *feed, const void *frames, size_t count);

/**
 * In the interrupt: lends the ring's next free frames, in one piece, for DMA to fill.
 *
 * `*count` is 0 if the ring is full. The piece stops at the ring's end, so more may be free once
 * it is committed. Until then, every loan starts at the same frame.
 */
feedline_status feedline_lend(struct feedline_feed *feed, void **frames, size_t *count);

/**
 * In the interrupt: lends the `wanted` frames after those that are on loan, for double buffering.
 *
 * `*frames` is null and `*count` is 0 unless they are all free. A loan stops at the ring's end, so
 * make the ring a multiple of `wanted`. `feedline_commit` takes loans back in the order of lending.
 */
feedline_status feedline_lend_next(struct feedline_feed *feed,
                                   size_t wanted,
                                   void **frames,
                                   size_t *count);

/**
 * In the interrupt: adds the next `count` frames that were lent, or none if that is too many.
 *
 * A loan may be committed in parts, as when DMA reports each half. If the ring can no longer take
 * the frames, after a push or a fourth waiting gap, they are counted as lost, and so will be
 * the rest of those on loan.
 */
feedline_status feedline_commit(struct feedline_feed *feed, size_t count);

/**
 * In the interrupt: records that `count` frames are missing here, as after a bus error.
 */
feedline_status feedline_lose(struct feedline_feed *feed, uint32_t count);

/**
 * Takes frames from the ring until a window is whole, and says whether one is.
 *
 * If not, the ring was empty, or `feed` is one that the calls with a status refuse.
 */
bool feedline_advance(struct feedline_feed *feed);

/**
 * The window that the last advance made whole, good until the next; null if it made none.
 */
const void *feedline_window(const struct feedline_feed *feed);

/**
 * Says what was lost before that window, and whether it follows the one before.
 */
feedline_status feedline_facts(const struct feedline_feed *feed,
                               struct feedline_window_facts *facts);

/**
 * Gives the detector the model's `count` scores for that window. `*found` is the class that it
 * detects, or -1.
 *
 * `element` is `FEEDLINE_FLOAT32` for probabilities, `FEEDLINE_UINT8` for 256ths, or
 * `FEEDLINE_INT8` for those less 128, as TFLite's softmax and sigmoid give them.
 */
feedline_status feedline_detect(struct feedline_feed *feed,
                                int element,
                                const void *scores,
                                size_t count,
                                int *found);

/**
 * Accounts for every frame.
 */
feedline_status feedline_count(const struct feedline_feed *feed, struct feedline_counts *counts);

/**
 * Lends the capture's next bytes, in one piece. More may follow once they are consumed.
 */
feedline_status feedline_capture_pending(const struct feedline_feed *feed,
                                         const uint8_t **bytes,
                                         size_t *count);

/**
 * Says that the UART has taken `count` of the pending bytes.
 */
feedline_status feedline_capture_consume(struct feedline_feed *feed, size_t count);

/**
 * Makes a record of the frames and losses that are not in one yet. Call it before stopping.
 */
feedline_status feedline_capture_flush(struct feedline_feed *feed);

/**
 * Makes the feed follow the plan in `words`, which has `bytes` bytes and must stay where it is.
 *
 * The window in the making is dropped. After an error the feed goes on as it was. The checksum
 * finds damage, but it is no signature.
 */
feedline_status feedline_load_plan(struct feedline_feed *feed,
                                   const struct feedline_plan_setup *setup,
                                   const void *words,
                                   size_t bytes);

/**
 * Starts `sensors`, empty, for a `feed` that has just been started. They must not move afterwards.
 */
feedline_status feedline_sensors_init(struct feedline_sensors *sensors,
                                      struct feedline_feed *feed,
                                      const struct feedline_sensor_setup *setup);

/**
 * In the interrupt of `sensor`: adds a frame, or counts it as lost if its ring is full.
 *
 * `time` is by a clock that all sensors share, and may wrap. Give all frames of a packet that
 * packet's time. Different sensors' calls may interrupt each other.
 */
feedline_status feedline_sensors_push(struct feedline_sensors *sensors,
                                      size_t sensor,
                                      const void *frame,
                                      uint32_t time);

/**
 * In the interrupt of `sensor`: records that `count` of its frames are missing here.
 */
feedline_status feedline_sensors_lose(struct feedline_sensors *sensors,
                                      size_t sensor,
                                      uint32_t count);

/**
 * How many frames `sensor` has lost, wrapping: to a full ring, or as it has reported.
 */
feedline_status feedline_sensors_lost(const struct feedline_sensors *sensors,
                                      size_t sensor,
                                      uint32_t *lost);

/**
 * As `feedline_advance`, with whole frames that are joined from the sensors' rings.
 */
bool feedline_sensors_advance(struct feedline_sensors *sensors);

/**
 * As `feedline_capture_flush`, for the sensors' own frames too.
 */
feedline_status feedline_sensors_flush(struct feedline_sensors *sensors);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* FEEDLINE_H */

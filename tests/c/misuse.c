/* Every call with every wrong argument that the library can know for one. */

#include <string.h>

#include "expect.h"
#include "watch.h"

static watch_feed feed, other;
static watch_capture capture;
static watch_frame frames[WATCH_RING_LEN + 1];
static const int shape[] = {1, WATCH_WINDOW_SIZE, WATCH_CHANNELS};

/* An address that is aligned for nothing. */
static void *odd(void *pointer) { return (char *)pointer + 1; }

static void every_call_gives(int32_t status, feedline_feed *bad) {
    void *slots;
    const uint8_t *bytes;
    size_t count;
    feedline_window_facts facts;
    feedline_counts counts;
    const int32_t found[] = {
        feedline_self_test(bad),
        feedline_check_input(bad, shape, 3, FEEDLINE_INT8, WATCH_SCALE, WATCH_ZERO_POINT),
        feedline_push(bad, frames),
        FEEDLINE_PUSH(bad, frames),
        feedline_push_block(bad, frames, 2),
        feedline_lend(bad, &slots, &count),
        feedline_commit(bad, 0),
        feedline_lose(bad, 1),
        feedline_facts(bad, &facts),
        feedline_count(bad, &counts),
        feedline_capture_pending(bad, &bytes, &count),
        feedline_capture_consume(bad, 0),
        feedline_capture_flush(bad),
    };
    for (size_t at = 0; at < sizeof found / sizeof *found; at++) CHECK(found[at] == status);
    CHECK(!feedline_advance(bad) && !FEEDLINE_ADVANCE(bad) && feedline_window(bad) == NULL);
}

static void wrong_feeds(void) {
    every_call_gives(FEEDLINE_STATUS_NULL, NULL);
    every_call_gives(FEEDLINE_STATUS_MISALIGNED, odd(&feed));
    every_call_gives(FEEDLINE_STATUS_NOT_READY, (feedline_feed *)&feed);
    EXPECT(watch_init(NULL), NULL);
    EXPECT(watch_init_capturing(&feed, NULL, NULL, 0), NULL);
    EXPECT(watch_init(&feed), OK);
    other = feed;
    every_call_gives(FEEDLINE_STATUS_NOT_READY, (feedline_feed *)&other);
}

/* Makes one change to a good setup, and expects a refusal that leaves the feed unusable. */
#define REFUSED(change, status)                                                         \
    do {                                                                                \
        feedline_recipe recipe = watch_recipe;                                          \
        feedline_setup setup = {                                                        \
            .version = FEEDLINE_INTERFACE, .kind = &feedline_counts_to_int8,            \
            .recipe = &recipe, .feed_bytes = sizeof feed.state,                         \
            .ring = feed.ring, .ring_len = WATCH_RING_LEN,                              \
            .window = {feed.storage, sizeof feed.storage},                              \
            .capture = {&capture, sizeof capture}};                                     \
        EXPECT(feedline_init((feedline_feed *)&feed, &setup), OK);                      \
        change;                                                                         \
        CHECK(feedline_init(&feed.state.head, &setup) == FEEDLINE_STATUS_##status);     \
        every_call_gives(FEEDLINE_STATUS_NOT_READY, (feedline_feed *)&feed);            \
    } while (0)

static void wrong_setups(void) {
    EXPECT(feedline_init((feedline_feed *)&feed, NULL), NULL);
    EXPECT(feedline_init((feedline_feed *)&feed, odd(&other)), MISALIGNED);
    REFUSED(setup.version++, VERSION);
    REFUSED(setup.kind = NULL, NULL);
    REFUSED(setup.recipe = NULL, NULL);
    REFUSED(setup.feed_bytes = 8, SHORT);
    REFUSED(setup.feed_bytes = 200, SHORT);
    REFUSED(setup.ring = NULL, NULL);
    REFUSED(setup.ring = odd(feed.ring), MISALIGNED);
    REFUSED(setup.ring_len = 0, SHORT);
    REFUSED(setup.ring_len = SIZE_MAX, SHORT);
    REFUSED(setup.window.start = NULL, NULL);
    REFUSED(setup.window.bytes = WATCH_WINDOW_BYTES - 1, SHORT);
    REFUSED(setup.kind = &feedline_counts_to_int8_x3, RECIPE);
    REFUSED((setup.kind = &feedline_counts_to_int8_capturing, setup.capture.bytes = 600), SHORT);
    REFUSED(setup.kind = &feedline_counts_to_int8_with_steps, NULL);
    REFUSED(recipe.channels = NULL, NULL);
    REFUSED(recipe.channel_count = 0, RECIPE);
    REFUSED(recipe.channel_count = SIZE_MAX, SHORT);
    REFUSED(recipe.size = 0, RECIPE);
    REFUSED(recipe.size = SIZE_MAX, SHORT);
    REFUSED(recipe.hop = 0, RECIPE);
    REFUSED(recipe.test_frames = NULL, NULL);
}

static void wrong_arguments(void) {
    feedline_feed *untyped = (feedline_feed *)&feed;
    watch_frame *slots;
    const uint8_t *bytes;
    size_t count;
    EXPECT(watch_init(&feed), OK);
    EXPECT(watch_push(&feed, NULL), NULL);
    EXPECT(feedline_push(untyped, odd(frames)), MISALIGNED);
    EXPECT(watch_push_block(&feed, NULL, 1), NULL);
    EXPECT(watch_push_block(&feed, NULL, 0), OK);
    EXPECT(watch_push_block(&feed, frames, SIZE_MAX), SHORT);
    EXPECT(watch_lend(&feed, NULL, &count), NULL);
    EXPECT(watch_lend(&feed, &slots, NULL), NULL);
    EXPECT(watch_commit(&feed, SIZE_MAX), SHORT);
    EXPECT(watch_facts(&feed, NULL), NULL);
    EXPECT(feedline_count(untyped, odd(&other)), MISALIGNED);
    EXPECT(watch_capture_pending(&feed, &bytes, &count), NO_CAPTURE);

    /* None of that put anything in the ring. */
    feedline_counts counts;
    EXPECT(watch_push_block(&feed, frames, WATCH_RING_LEN + 1), FULL);
    EXPECT(watch_push(&feed, frames), FULL);
    EXPECT(watch_count(&feed, &counts), OK);
    CHECK(counts.waiting == WATCH_RING_LEN && counts.lost == 2 && counts.delivered == 0);

    EXPECT(watch_init_capturing(&feed, &capture, NULL, 0), OK);
    EXPECT(watch_capture_pending(&feed, NULL, &count), NULL);
    EXPECT(watch_capture_pending(&feed, &bytes, NULL), NULL);
}

static void late_commits(void) {
    watch_frame *slots;
    size_t count;
    feedline_counts counts;
    EXPECT(watch_init(&feed), OK);
    EXPECT(watch_commit(&feed, 1), SHORT);

    /* Slots that come free after a loan of none hold stale frames. */
    EXPECT(watch_push_block(&feed, frames, WATCH_RING_LEN), OK);
    EXPECT(watch_lend(&feed, &slots, &count), OK);
    CHECK(count == 0 && !watch_advance(&feed));
    EXPECT(watch_commit(&feed, 16), SHORT);

    EXPECT(watch_lend(&feed, &slots, &count), OK);
    EXPECT(watch_commit(&feed, 8), OK);
    EXPECT(watch_commit(&feed, 8), OK);
    EXPECT(watch_commit(&feed, count - 15), SHORT);
    EXPECT(watch_push(&feed, frames), OK);
    EXPECT(watch_commit(&feed, 8), FULL);
    EXPECT(watch_count(&feed, &counts), OK);
    CHECK(counts.waiting == 17 && counts.lost == 8);

    EXPECT(watch_init(&feed), OK);
    for (int gap = 0; gap < 3; gap++) {
        EXPECT(watch_lose(&feed, 1), OK);
        EXPECT(watch_push(&feed, frames), OK);
    }
    EXPECT(watch_lend(&feed, &slots, &count), OK);
    EXPECT(watch_lose(&feed, 1), OK);
    EXPECT(watch_commit(&feed, 16), FULL);
    EXPECT(watch_count(&feed, &counts), OK);
    CHECK(counts.waiting == 3 && counts.lost == 4 + 16);
}

static void wrong_tensors(void) {
    static const int flat[] = {WATCH_WINDOW_LEN}, turned[] = {6, 100}, negative[] = {-100, -6};
    const float scale = WATCH_SCALE;
    const int32_t zero = WATCH_ZERO_POINT;
    EXPECT(watch_check_input(&feed, shape, 3, FEEDLINE_INT8, scale, zero), OK);
    EXPECT(watch_check_input(&feed, flat, 1, FEEDLINE_INT8, scale, zero), OK);
    EXPECT(watch_check_input(&feed, NULL, 3, FEEDLINE_INT8, scale, zero), NULL);
    EXPECT(watch_check_input(&feed, turned, 2, FEEDLINE_INT8, scale, zero), TENSOR_SHAPE);
    EXPECT(watch_check_input(&feed, negative, 2, FEEDLINE_INT8, scale, zero), TENSOR_SHAPE);
    EXPECT(watch_check_input(&feed, shape, -1, FEEDLINE_INT8, scale, zero), TENSOR_SHAPE);
    EXPECT(watch_check_input(&feed, shape, 3, FEEDLINE_FLOAT32, 0, 0), TENSOR_TYPE);
    EXPECT(watch_check_input(&feed, shape, 3, 3 /* uint8 */, scale, zero), TENSOR_TYPE);
    EXPECT(watch_check_input(&feed, shape, 3, FEEDLINE_INT8, scale * 1.001f, zero), TENSOR_SCALE);
    EXPECT(watch_check_input(&feed, shape, 3, FEEDLINE_INT8, scale, zero + 256), TENSOR_SCALE);
}

static void a_damaged_constant_fails_the_self_test(void) {
    feedline_channel channels[WATCH_CHANNELS];
    memcpy(channels, watch_recipe.channels, sizeof channels);
    channels[4].intercept += 1 << 16;
    feedline_recipe recipe = watch_recipe;
    recipe.channels = channels;
    const feedline_kind *kinds[] = {&feedline_counts_to_int8_x6, &feedline_counts_to_int8_capturing};
    for (int kind = 0; kind < 2; kind++) {
        feedline_setup setup = {.version = FEEDLINE_INTERFACE, .kind = kinds[kind], .recipe = &recipe,
                                .feed_bytes = sizeof feed.state, .ring = feed.ring, .ring_len = WATCH_RING_LEN,
                                .window = {feed.storage, sizeof feed.storage},
                                .capture = {&capture, sizeof capture}};
        EXPECT(feedline_init((feedline_feed *)&feed, &setup), OK);
        EXPECT(watch_self_test(&feed), SELF_TEST);
    }
}

int main(void) {
    wrong_feeds();
    wrong_setups();
    wrong_arguments();
    late_commits();
    wrong_tensors();
    a_damaged_constant_fails_the_self_test();
    for (int32_t status = -1; status <= FEEDLINE_STATUS_PLAN_ROOM + 1; status++) {
        puts(feedline_status_text(status));
    }
    return 0;
}

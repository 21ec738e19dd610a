/* Two sensors with clocks of their own, joined as the build joins their logs, and captured. */

#include "exported/joined.h"

#include "board.h"

/* Microseconds: the clock at the start, which wraps five seconds later, and the recordings' length. */
#define START (0u - 5000000u)
#define END 30000000u

static joined_feed feed;
static joined_capture capture;
static volatile uint32_t elapsed;

/* The accelerometer is 1.3% over 100 Hz, jitters, and drops out for two seconds. */
static uint32_t acc_time(uint32_t frame) {
    return frame * 9870 + frame * 7919 % 400 + (frame < 1500 ? 0 : 2000000);
}

/* The gyroscope is 2% under 50 Hz, and gives four frames at a time, all with the packet's time. */
static uint32_t gyro_time(uint32_t frame) { return (frame | 3) * 20410 + frame / 4 * 104729 % 3000; }

/* On a board, each sensor has an interrupt of its own. */
void SysTick_Handler(void) {
    static uint32_t acc, gyro;
    if (elapsed < END) elapsed += 5000;
    for (; acc_time(acc) <= elapsed; acc++) {
        const int16_t *counts = recording + 6 * acc;
        joined_acc_frame frame = {.ax = counts[0], .ay = counts[1], .az = counts[2]};
        joined_push_acc(&feed, &frame, START + acc_time(acc));
    }
    for (; gyro_time(gyro) <= elapsed; gyro++) {
        const int16_t *counts = recording + 6 * gyro;
        joined_gyro_frame frame = {.wx = counts[3], .wy = counts[4], .wz = counts[5]};
        joined_push_gyro(&feed, &frame, START + gyro_time(gyro));
    }
}

static uint32_t now(void) { return elapsed; }

/* Sends a few bytes, so that the rings are never left for long. Says whether there were any. */
static bool send_some(void) {
    const uint8_t *bytes;
    size_t count;
    require(joined_capture_pending(&feed, &bytes, &count));
    if (count > 32) count = 32;
    board_send(bytes, count);
    require(joined_capture_consume(&feed, count));
    return count > 0;
}

void firmware(void) {
    require(joined_init_capturing(&feed, &capture, now, 1000000));
    require(joined_self_test(&feed));
    board_start_uart();
    board_start_ticks(200);

    for (bool was_over = false; !was_over;) {
        if (!send_some()) board_sleep();
        was_over = elapsed == END;
        while (joined_advance(&feed)) print_bytes("window", joined_window(&feed), JOINED_WINDOW_BYTES);
    }
    require(joined_capture_flush(&feed));
    while (send_some()) continue;

    uint32_t acc, gyro;
    require(joined_lost_acc(&feed, &acc));
    require(joined_lost_gyro(&feed, &gyro));
    print_number("lost=", acc + gyro);
    print("\n");
}

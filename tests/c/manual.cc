// Plays the recordings through the snippets of docs/c.md, which the test writes to the .inc files.
// It prints the scores of each window, and sends the capture over the UART.

#include "board.h"
#include "interpreter.h"
#include "model.inc"

static uint32_t frames;

static uint32_t millis() { return frames * 1000 / INPUT_RATE_HZ; }

static size_t uart_write(const uint8_t *bytes, size_t count) {
    board_send(bytes, count);
    return count;
}

static size_t send_capture() {
#include "capture_loop.inc"
    return count;
}

static void play(tflite::MicroInterpreter &interpreter) {
    require(start(interpreter));
#include "capture_start.inc"
    board_start_uart();
    for (const int16_t *at = recording; at != recording_end; at += INPUT_CHANNELS) {
        on_sensor(at[0], at[1], at[2], at[3], at[4], at[5]);
        frames++;
        main_loop(interpreter);
        if (frames >= INPUT_WINDOW_SIZE && (frames - INPUT_WINDOW_SIZE) % INPUT_WINDOW_HOP == 0) {
            print_bytes("scores", interpreter.output(0)->data.int8, INPUT_LABEL_COUNT);
        }
        send_capture();
    }
    require(input_capture_flush(&feed));
    while (send_capture() > 0) continue;
}

void firmware() { with_interpreter(play); }

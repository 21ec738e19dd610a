// A keyword spotter, from sound to a detection: log-mel, a model in TFLite Micro, and the detector.
// It also records all that for `feedline replay`, on the UART.

#include <stdlib.h>
#include <string.h>

#include "../classify/interpreter.h"
#include "board.h"
#include "input.h"

namespace {

constexpr int BLOCK = 160;  // 10 ms of sound

input_feed feed;
input_capture capture;
const input_frame *volatile next = reinterpret_cast<const input_frame *>(recording);

bool is_over() { return reinterpret_cast<const input_frame *>(recording_end) - next < BLOCK; }

void send_capture() {
    for (size_t count = 1; count > 0;) {
        const uint8_t *bytes;
        require(input_capture_pending(&feed, &bytes, &count));
        board_send(bytes, count);
        require(input_capture_consume(&feed, count));
    }
}

feedline_counts counts() {
    feedline_counts counts;
    require(input_count(&feed, &counts));
    return counts;
}

void report(const char *label) {
    print(label);
    print_number(" at frame ", counts().delivered);
    print("\n");
}

void spot(tflite::MicroInterpreter &interpreter) {
    require(input_init_capturing(&feed, &capture, nullptr, 0));
    require(input_self_test(&feed));
    require(INPUT_CHECK_TENSOR(&feed, interpreter.input(0)));
    board_start_uart();
    // Slower than life: the board has 16 million instructions a second, and no fast kernels.
    board_start_ticks(20);

    for (bool was_over = false; !was_over;) {
        board_sleep();
        was_over = is_over();
        while (input_advance(&feed)) {
            memcpy(interpreter.input(0)->data.int8, input_window(&feed), INPUT_WINDOW_BYTES);
            if (interpreter.Invoke() != kTfLiteOk) abort();
            int found;
            if (input_detect(&feed, interpreter.output(0)->data.int8, &found)) {
                report(input_labels[found]);
            }
        }
        send_capture();
    }
    print_number("lost=", counts().lost);
    print("\n");
}

}  // namespace

// On real hardware, this is the interrupt that says that half of the DMA's buffer is full.
void SysTick_Handler() {
    if (is_over()) return;
    input_push_block(&feed, next, BLOCK);
    next = next + BLOCK;
}

void firmware() { with_interpreter(spot); }

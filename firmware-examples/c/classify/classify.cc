// TFLite Micro classifies the held-out recordings on the chip.

#include <stdlib.h>
#include <string.h>

#include "../exported/exercise.h"
#include "board.h"
#include "interpreter.h"

namespace {

exercise_feed feed;
const exercise_frame *volatile next = reinterpret_cast<const exercise_frame *>(recording);

bool is_over() { return next == reinterpret_cast<const exercise_frame *>(recording_end); }

void report(const int8_t *scores) {
    int best = 0;
    for (int label = 1; label < EXERCISE_LABEL_COUNT; label++) {
        if (scores[label] > scores[best]) best = label;
    }
    print_bytes(exercise_labels[best], scores, EXERCISE_LABEL_COUNT);
}

void classify(tflite::MicroInterpreter &interpreter) {
    TfLiteTensor *tensor = interpreter.input(0);
    require(exercise_init(&feed));
    require(exercise_self_test(&feed));
    require(EXERCISE_CHECK_TENSOR(&feed, tensor));
    board_start_ticks(50);

    for (bool was_over = false; !was_over;) {
        board_sleep();
        was_over = is_over();
        while (exercise_advance(&feed)) {
            memcpy(tensor->data.int8, exercise_window(&feed), EXERCISE_WINDOW_BYTES);
            if (interpreter.Invoke() != kTfLiteOk) abort();
            report(interpreter.output(0)->data.int8);
        }
    }
}

}  // namespace

void SysTick_Handler() {
    if (is_over()) return;
    exercise_push(&feed, next);
    next = next + 1;
}

void firmware() { with_interpreter(classify); }

/* The constants of the input pipeline. They stay in flash.
 *
 * Written by `feedline export`. Do not edit it; export again. */

#include "exercise.h"

const char *const exercise_labels[EXERCISE_LABEL_COUNT + 1] = {
    "ABD",
    "ER",
    "FEL",
    "IR",
    "PEN",
    "ROW",
    "TRAP",
    NULL,
};

const char *const exercise_column_names[EXERCISE_CHANNELS] = {
    "ax",
    "ay",
    "az",
    "wx",
    "wy",
    "wz",
};

/* Slope, intercept, low and high; mean, deviation and counts per unit; scale and
 * zero point; name. */
static const feedline_channel exercise_channels[] = {
    {400, 1038984, -32768, 32767, -0.61414576f, 0.741466f, 4096.0f, 0.053911094f, 0, "ax", 2},
    {630, -935936, -32768, 32767, 0.37539673f, 0.47072053f, 4096.0f, 0.053911094f, 0, "ay", 2},
    {479, 534502, -32768, 32767, -0.25572795f, 0.61911684f, 4096.0f, 0.053911094f, 0, "az", 2},
    {1480, -9705, -32768, 32767, 0.030571885f, 0.8750029f, 938.7f, 0.053911094f, 0, "wx", 2},
    {502, 25241, -32768, 32767, 0.015972147f, 2.582211f, 938.7f, 0.053911094f, 0, "wy", 2},
    {1205, -5405, -32768, 32767, 0.033747975f, 1.0744365f, 938.7f, 0.053911094f, 0, "wz", 2},
};

static const int16_t exercise_test_frames[] = {
    -2516, 3466, -5358, 333, 7529, -32768,
    522, -1740, -109, 2575, -32768, 32767,
    -7679, 2251, 6814, -32768, 32767, 32,
    -1392, 7515, -32768, 32767, 15, 1040,
    6899, -32768, 32767, 29, 2439, -1683,
    -32768, 32767, -1047, 850, -4106, 405,
    32767, 1538, 1488, -1368, 912, 3158,
};

static const exercise_sample exercise_test_expected[] = {
    0, 19, -32, 7, 58, -128,
    19, -32, 7, 58, -128, 127,
    -32, 7, 57, -128, 127, 0,
    7, 57, -128, 127, 0, 19,
    57, -128, 127, 0, 19, -32,
    -128, 127, 0, 19, -32, 7,
    127, 0, 19, -32, 7, 57,
};

const feedline_recipe exercise_recipe = {
    EXERCISE_FINGERPRINT,
    exercise_channels, EXERCISE_CHANNELS,
    EXERCISE_WINDOW_SIZE, EXERCISE_WINDOW_HOP, false,
    EXERCISE_RATE_HZ,
    exercise_test_frames, 7,
    exercise_test_expected, 42,
    NULL,
    NULL,
};

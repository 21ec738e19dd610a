/* The constants of the input pipeline. They stay in flash.
 *
 * Written by `feedline export`. Do not edit it; export again. */

#include "watch.h"

const char *const watch_labels[WATCH_LABEL_COUNT + 1] = {
    "ABD",
    "ER",
    "FEL",
    "IR",
    "PEN",
    "ROW",
    "TRAP",
    NULL,
};

const char *const watch_column_names[WATCH_CHANNELS] = {
    "ax",
    "ay",
    "az",
    "wx",
    "wy",
    "wz",
};

/* Slope, intercept, low and high; mean, deviation and counts per unit; scale and
 * zero point; name. */
static const feedline_channel watch_channels[] = {
    {400, 1038984, -32768, 32767, -0.61414576f, 0.741466f, 4096.0f, 0.053911094f, 0, "ax", 2},
    {630, -935936, -32768, 32767, 0.37539673f, 0.47072053f, 4096.0f, 0.053911094f, 0, "ay", 2},
    {479, 534502, -32768, 32767, -0.25572795f, 0.61911684f, 4096.0f, 0.053911094f, 0, "az", 2},
    {1480, -9705, -32768, 32767, 0.030571885f, 0.8750029f, 938.7f, 0.053911094f, 0, "wx", 2},
    {502, 25241, -32768, 32767, 0.015972147f, 2.582211f, 938.7f, 0.053911094f, 0, "wy", 2},
    {1205, -5405, -32768, 32767, 0.033747975f, 1.0744365f, 938.7f, 0.053911094f, 0, "wz", 2},
};

static const int16_t watch_test_frames[] = {
    -2516, 3466, -5358, 333, 7529, -32768,
    522, -1740, -109, 2575, -32768, 32767,
    -7679, 2251, 6814, -32768, 32767, 32,
    -1392, 7515, -32768, 32767, 15, 1040,
    6899, -32768, 32767, 29, 2439, -1683,
    -32768, 32767, -1047, 850, -4106, 405,
    32767, 1538, 1488, -1368, 912, 3158,
};

static const watch_sample watch_test_expected[] = {
    0, 19, -32, 7, 58, -128,
    19, -32, 7, 58, -128, 127,
    -32, 7, 57, -128, 127, 0,
    7, 57, -128, 127, 0, 19,
    57, -128, 127, 0, 19, -32,
    -128, 127, 0, 19, -32, 7,
    127, 0, 19, -32, 7, 57,
};

const feedline_recipe watch_recipe = {
    WATCH_FINGERPRINT,
    watch_channels, WATCH_CHANNELS,
    WATCH_WINDOW_SIZE, WATCH_WINDOW_HOP, false,
    WATCH_RATE_HZ,
    watch_test_frames, 7,
    watch_test_expected, 42,
    NULL,
    NULL,
};

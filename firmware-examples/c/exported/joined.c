/* The constants of the input pipeline. They stay in flash.
 *
 * Written by `feedline export`. Do not edit it; export again. */

#include "joined.h"

const char *const joined_labels[JOINED_LABEL_COUNT + 1] = {
    NULL,
};

const char *const joined_column_names[JOINED_CHANNELS] = {
    "ax",
    "ay",
    "az",
    "wx",
    "wy",
    "wz",
};

/* Slope, intercept, low and high; mean, deviation and counts per unit; scale and
 * zero point; name. */
static const feedline_channel joined_channels[] = {
    {554, 1642493, -32768, 32767, -0.62276113f, 0.57749337f, 4096.0f, 0.05f, 3, "ax", 2},
    {690, -832585, -32768, 32767, 0.37576675f, 0.46387726f, 4096.0f, 0.05f, 3, "ay", 2},
    {998, 544003, -32768, 32767, -0.07697612f, 0.32058102f, 4096.0f, 0.05f, 3, "az", 2},
    {2760, 200151, -32768, 32767, 0.011287581f, 0.5059597f, 938.7f, 0.05f, 3, "wx", 2},
    {872, 262180, -32768, 32767, -0.04009322f, 1.6011593f, 938.7f, 0.05f, 3, "wy", 2},
    {1922, 309871, -32768, 32767, -0.044639286f, 0.7263322f, 938.7f, 0.05f, 3, "wz", 2},
};

/* How the sensors' frames are put on one grid, as the words of the lock's alignment. */
const int32_t joined_alignment[38] = {
    23153734, 6, 20000, 0, 0, 18754, 631688, 0,
    3, 0, 1, 2, 16, 332271858, 60411704, -87813240,
    -49704804, 31095843, 35504583, -7264325, -21572767, -1977630, 10729956, 3777293,
    -4041959, -2568375, 948101, 984331, -54579, 0, 122472, 1306363,
    1, 3, 3, 4, 5, 0,
};

static const int16_t joined_test_frames[] = {
    -2551, 3439, -2548, 186, 4622, -27314,
    -185, -1691, 171, 1483, -32768, 27230,
    -6572, 2242, 3755, -18987, 32767, -42,
    -1676, 7429, -32768, 19008, -38, 640,
    4782, -32768, 32767, 11, 1465, -1201,
    -32768, 32767, -315, 486, -2593, 210,
    32767, 1539, 998, -797, 518, 2072,
};

static const joined_sample joined_test_expected[] = {
    3, 23, -31, 10, 65, -128,
    23, -31, 10, 65, -128, 127,
    -31, 10, 65, -128, 127, 3,
    10, 65, -128, 127, 3, 23,
    65, -128, 127, 3, 23, -31,
    -128, 127, 3, 23, -31, 10,
    127, 3, 23, -31, 10, 65,
};

const feedline_recipe joined_recipe = {
    JOINED_FINGERPRINT,
    joined_channels, JOINED_CHANNELS,
    JOINED_WINDOW_SIZE, JOINED_WINDOW_HOP, false,
    JOINED_RATE_HZ,
    joined_test_frames, 7,
    joined_test_expected, 42,
    NULL,
    NULL,
};

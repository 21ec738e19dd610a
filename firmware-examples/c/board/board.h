/* The little of QEMU's boards that the examples use. On real hardware, a HAL does this. */

#ifndef BOARD_H
#define BOARD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "feedline.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The start-up code calls this, and ends the run when it returns. */
void firmware(void);

/* Calls SysTick_Handler `rate_hz` times a second. */
void board_start_ticks(uint32_t rate_hz);
void SysTick_Handler(void);

/* Sleeps until the next interrupt. */
void board_sleep(void);

/* The first UART, which is QEMU's -serial. Sending blocks. */
void board_start_uart(void);
void board_send(const uint8_t *bytes, size_t count);

/* These print to QEMU's standard output. */
void print(const char *text);
void print_number(const char *before, uint32_t number);
void print_bytes(const char *before, const void *bytes, size_t count);

/* Ends the run as a failure unless `status` is FEEDLINE_STATUS_OK. */
void require(feedline_status status);

/* Runs `work`, which must take under ten million instructions, and counts them. */
uint32_t board_count_instructions(void (*work)(void));

/* The counts that stand in for a sensor. */
extern const int16_t recording[], recording_end[];

#ifdef __cplusplus
}
#endif

#endif

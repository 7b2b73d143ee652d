/* A table's slots are listed once, in a macro that applies X to each:
 *
 *     X(NEED, result, family, slot, parameters...)
 *
 * The table's fields, the declaration of each back end's function `family_slot`, the back ends'
 * tables and the core's test for an empty slot all come from that list. */
#pragma once

#include "spi_call.h"

#include <stdbool.h>

/* A slot's NEED. The core refuses a back end that leaves a slot empty which it needs. */
typedef enum spi_need { SPI_REQUIRED, SPI_ON_A_GPU, SPI_OPTIONAL } spi_need;

/* The usual slot, which runs one job. */
#define SPI_RUNS(X, family, slot, job_type)                                                        \
    X(REQUIRED, geodet_status, family, slot, const job_type *job, const spi_call *call)

/* NOLINTNEXTLINE(bugprone-macro-parentheses): it declares `slot` */
#define SPI_FIELD(need, result, family, slot, ...) result (*slot)(__VA_ARGS__);

#ifdef __cplusplus
#define SPI_FUNCTION(need, result, family, slot, ...)                                              \
    extern "C" result family##_##slot(__VA_ARGS__);
#else
#define SPI_FUNCTION(need, result, family, slot, ...) result family##_##slot(__VA_ARGS__);
#endif

/* Initialises the required slots. A back end names the others that it has. */
#define SPI_FILL(need, result, family, slot, ...) SPI_FILL_##need(slot, family##_##slot)
#define SPI_FILL_REQUIRED(slot, function) .slot = (function),
#define SPI_FILL_ON_A_GPU(slot, function)
#define SPI_FILL_OPTIONAL(slot, function)

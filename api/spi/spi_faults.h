/* How a kernel reports a bad value that nothing else can see. It skips the value, and leaves a
 * record in host memory, where the core finds it without waiting. */
#pragma once

#include <stdint.h>

/* An earlier one can cause a later. Each says what `value` and `limit` are. */
typedef enum spi_fault_kind {
    SPI_FAULT_OFFSET,  /* an offset of clouds or segments; the rows that they divide */
    SPI_FAULT_SAMPLES, /* the samples asked of a cloud; its points */
    SPI_FAULT_START,   /* a cloud's start; its points */
    SPI_FAULT_ROW,     /* an element of a neighbour index; the rows of the features */
    SPI_FAULT_GROUP,   /* a group number; the segments */
    SPI_FAULT_PAIRS,   /* the pairs that offsets give a point; unused */
    SPI_FAULT_PIXEL,   /* a pixel's number; nside */
    SPI_FAULT_KINDS
} spi_fault_kind;

/* One store writes it whole, so the records of two threads never mix. */
typedef struct __attribute__((aligned(16))) spi_fault {
    int64_t value;
    uint32_t ordinal; /* the position of the element, cloud or point, plus 1; 0 for no fault */
    int32_t limit;
} spi_fault;

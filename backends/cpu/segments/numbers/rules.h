/* One step of a reduction, as geodet/segments.h has it. */
#pragma once

#include "element.h"
#include "integers.h"
#include "spi_segments.h"

PART working add(working a, working b) {
#ifdef ELEMENT_IS_INTEGER
    return (working)((uint64_t)a + (uint64_t)b);
#else
    return a + b;
#endif
}

PART working multiply(working a, working b) {
#ifdef ELEMENT_IS_INTEGER
    return (working)((uint64_t)a * (uint64_t)b);
#else
    return a * b;
#endif
}

PART working add_or_multiply(working a, working b, bool multiplies) {
    return multiplies ? multiply(a, b) : add(a, b);
}

PART bool beats(working number, working best, bool largest) {
    return !(largest ? number <= best : number >= best) & !is_nan(best);
}

PART void set_argument(const spi_segments *job, int64_t at, int32_t row) {
    store_integer(job->argument, job->argument_dtype, at, row);
}

/* `memory` has tally_bytes. */
void FOR_ELEMENT(tally)(const spi_segments *job, void *memory);

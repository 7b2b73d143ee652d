/* Measures a result against the reference's and its contract. */
#ifndef GEODET_SRC_COMPARE_H
#define GEODET_SRC_COMPARE_H

#include "operation.h"

/* A pass, with no elements. */
extern const geodet_report blank_report;

/* `expected` is the reference's operands and `actual` an output, all on the host. The verdict is
 * pass, rounding or gross. */
geodet_report compare_output(const operation *op, void *const *expected, const void *actual);

#endif

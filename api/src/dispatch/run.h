/* Running an operation. Its family has checked dtypes and shapes. Devices, overlap, the workspace,
 * copying and the choice of check mode are here. */
#pragma once

#include "operation.h"

geodet_status operation_run(const operation *op, const geodet_call *options, spi_error *error);

/* The two ways to run an operation on copies of its arrays. The caller's stream is idle. */
#pragma once

#include "operation.h"

/* On a back end that cannot address some of them. */
geodet_status operation_run_staged(const operation *op, const route *via);

/* In check mode. `report` may be null. */
geodet_status operation_run_checked(const operation *op, const route *via, geodet_report *report);

/* Check mode for tiles. Their reference is one loop over all ranks' inputs, with no schedule. */
#pragma once

#include "task.h"

geodet_status task_run_checked(const tile_task *task);

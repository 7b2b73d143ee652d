/* Running a prepared task: in place, on copies, or in check mode. */
#pragma once

#include "task.h"

geodet_status task_run(tile_task *task);

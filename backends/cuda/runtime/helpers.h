/* Host threads that help the caller with one large copy. They make no CUDA call, and end with the
 * copy, so a fork or an exit finds none of them. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>

enum { MOST_HOST_THREADS = 16 };

typedef void helper_task(const void *shared, int64_t index);

/* The counts of tasks run on through all loops, so a late thread cannot take one twice. */
typedef struct helpers {
    pthread_t threads[MOST_HOST_THREADS - 1];
    int count;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    atomic_bool dismissed;
    _Atomic int64_t offered;
    _Atomic int64_t taken;
    _Atomic int64_t finished;
    int64_t loop_start;
    helper_task *task;
    const void *shared;
} helpers;

/* The caller included: OMP_NUM_THREADS, or else the processors that this thread may run on. */
int host_threads_allowed(void);

/* `threads` includes the caller, which does the work of any that the system refuses. */
void helpers_start(helpers *team, int threads);
/* Returns when the tasks 0 to `count` - 1 are done. */
void helpers_run(helpers *team, helper_task *task, const void *shared, int64_t count);
void helpers_dismiss(helpers *team);

#include "helpers.h"

#include <sched.h>
#include <stdbool.h>
#include <stdlib.h>
#include <unistd.h>

/* The next loop usually comes sooner than a sleeping thread would wake. */
enum { POLLS_BEFORE_SLEEP = 2000 };
/* The C library reuses so many stacks of this size, and only a few of the default one. */
enum { STACK_BYTES = 2 << 20 };

static long processors_allowed(void) {
    cpu_set_t allowed;
    const bool fits = sched_getaffinity(0, sizeof allowed, &allowed) == 0;
    return fits ? CPU_COUNT(&allowed) : sysconf(_SC_NPROCESSORS_ONLN);
}

int host_threads_allowed(void) {
    const char *text = getenv("OMP_NUM_THREADS");
    const long asked = text ? strtol(text, NULL, 10) : 0;
    const long threads = asked > 0 ? asked : processors_allowed();
    return threads < MOST_HOST_THREADS ? (int)threads : MOST_HOST_THREADS;
}

static void take_tasks(helpers *team) {
    int64_t next = team->taken;
    while (next < team->offered) {
        if (!atomic_compare_exchange_weak(&team->taken, &next, next + 1))
            continue;
        team->task(team->shared, next - team->loop_start);
        team->finished++;
        next = team->taken;
    }
}

static bool is_idle(const helpers *team) {
    return team->taken >= team->offered && !team->dismissed;
}

static void wait_while_idle(helpers *team) {
    for (int poll = 0; poll < POLLS_BEFORE_SLEEP; poll++) {
        if (!is_idle(team))
            return;
        sched_yield();
    }
    pthread_mutex_lock(&team->lock);
    while (is_idle(team))
        pthread_cond_wait(&team->changed, &team->lock);
    pthread_mutex_unlock(&team->lock);
}

static void wake(helpers *team) {
    pthread_mutex_lock(&team->lock);
    pthread_cond_broadcast(&team->changed);
    pthread_mutex_unlock(&team->lock);
}

static void *help(void *argument) {
    helpers *team = argument;
    while (!team->dismissed) {
        take_tasks(team);
        wait_while_idle(team);
    }
    return NULL;
}

void helpers_start(helpers *team, int threads) {
    *team = (helpers){.lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0)
        return;
    (void)pthread_attr_setstacksize(&attributes, STACK_BYTES);
    while (team->count < threads - 1 &&
           pthread_create(&team->threads[team->count], &attributes, help, team) == 0)
        team->count++;
    pthread_attr_destroy(&attributes);
}

void helpers_run(helpers *team, helper_task *task, const void *shared, int64_t count) {
    team->task = task;
    team->shared = shared;
    team->loop_start = team->offered;
    team->offered += count;
    wake(team);
    take_tasks(team);
    while (team->finished < team->offered)
        sched_yield();
}

void helpers_dismiss(helpers *team) {
    team->dismissed = true;
    wake(team);
    for (int i = 0; i < team->count; i++)
        pthread_join(team->threads[i], NULL);
    pthread_cond_destroy(&team->changed);
    pthread_mutex_destroy(&team->lock);
}

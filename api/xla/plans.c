#include "plans.h"

#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>

struct plan {
    const recording *constructor;
    int32_t device;
    void *object;
    int64_t references; /* the cache's is one */
    plan *older;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static plan *newest;
static int64_t most_plans = INT64_MAX, most_bytes = INT64_MAX;

void *plan_object(const plan *held) {
    return held->object;
}

plan *geodet_xla_plan_adopt(const recording *constructor, int32_t device, void *object) {
    plan *made = malloc(sizeof *made);
    if (made)
        *made = (plan){constructor, device, object, 1, NULL};
    return made;
}

void geodet_xla_plan_release(plan *held) {
    pthread_mutex_lock(&lock);
    bool last = --held->references == 0;
    pthread_mutex_unlock(&lock);
    if (last) {
        held->constructor->destroy(held->object);
        free(held);
    }
}

/* Under the lock. What it finds becomes the newest. */
static plan *find(const recording *constructor, int32_t device) {
    for (plan **link = &newest; *link; link = &(*link)->older) {
        plan *found = *link;
        if (found->constructor != constructor || found->device != device)
            continue;
        *link = found->older;
        found->older = newest;
        return newest = found;
    }
    return NULL;
}

/* Under the lock. */
static bool is_beyond_limits(const plan *cached) {
    int64_t count = 1, bytes = cached->constructor->plan_bytes;
    for (const plan *newer = newest; newer != cached; newer = newer->older)
        if (newer->device == cached->device) {
            count++;
            bytes += newer->constructor->plan_bytes;
        }
    return count > 1 && (count > most_plans || bytes > most_bytes);
}

/* Destroying waits for the GPU, so it happens outside the lock. */
static void trim(bool clear) {
    for (;;) {
        pthread_mutex_lock(&lock);
        plan **link = &newest;
        while (*link && !clear && !is_beyond_limits(*link))
            link = &(*link)->older;
        plan *evicted = *link;
        if (evicted)
            *link = evicted->older;
        pthread_mutex_unlock(&lock);
        if (!evicted)
            return;
        geodet_xla_plan_release(evicted);
    }
}

void geodet_xla_plan_offer(plan *offered) {
    pthread_mutex_lock(&lock);
    if (!find(offered->constructor, offered->device)) {
        offered->references++;
        offered->older = newest;
        newest = offered;
    }
    pthread_mutex_unlock(&lock);
    trim(false);
}

void geodet_xla_plan_limits(int64_t count, int64_t bytes, int32_t clear) {
    pthread_mutex_lock(&lock);
    most_plans = count;
    most_bytes = bytes;
    pthread_mutex_unlock(&lock);
    trim(clear);
}

geodet_status plan_acquire(const recording *constructor, const bindings *bound, plan **held,
                           const char **cause) {
    pthread_mutex_lock(&lock);
    *held = find(constructor, bound->device);
    if (*held)
        (*held)->references++;
    pthread_mutex_unlock(&lock);
    if (*held)
        return GEODET_OK;
    void *object = NULL;
    geodet_status status = recording_replay(constructor, bound, &object, cause);
    if (status != GEODET_OK)
        return status;
    *held = geodet_xla_plan_adopt(constructor, bound->device, object);
    if (!*held) {
        constructor->destroy(object);
        *cause = "the host has no memory for a plan";
        return GEODET_ERROR_MEMORY;
    }
    geodet_xla_plan_offer(*held);
    return GEODET_OK;
}

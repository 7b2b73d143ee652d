#include "recording.h"

#include <geodet/device.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { BUCKETS = 1021 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static recording *buckets[BUCKETS];

static const patch *patches_of(const recording *call) {
    return (const patch *)(call + 1);
}

/* Under the lock. The link to the recording with this key, or else the null one where it belongs.
 */
static recording **link_to(const char key[KEY_BYTES]) {
    uint64_t start; /* a key is a digest already */
    memcpy(&start, key, sizeof start);
    recording **link = &buckets[start % BUCKETS];
    while (*link && memcmp((*link)->key, key, KEY_BYTES) != 0)
        link = &(*link)->next;
    return link;
}

const recording *geodet_xla_keep(const recording *given) {
    size_t bytes =
        sizeof *given + (size_t)given->patch_count * sizeof(patch) + (size_t)given->image_bytes;
    pthread_mutex_lock(&lock);
    recording **link = link_to(given->key);
    if (!*link) {
        *link = malloc(bytes);
        if (*link)
            memcpy(*link, given, bytes);
    }
    const recording *kept = *link;
    pthread_mutex_unlock(&lock);
    return kept;
}

const recording *recording_find(const char key[KEY_BYTES]) {
    pthread_mutex_lock(&lock);
    const recording *found = *link_to(key);
    pthread_mutex_unlock(&lock);
    return found;
}

static void apply(const patch *change, const bindings *bound, char *image) {
    void *address = bound->stream;
    switch ((patch_kind)change->kind) {
    case PATCH_IMAGE:
        address = image + change->amount;
        break;
    case PATCH_BUFFER:
        address = bound->buffers[change->index];
        address = address ? (char *)address + change->amount : NULL;
        break;
    case PATCH_PLAN:
        address = bound->plans[change->index];
        break;
    case PATCH_STREAM:
        break;
    case PATCH_DEVICE:
        memcpy(image + change->at, &bound->device, sizeof bound->device);
        return;
    case PATCH_RESULT:
        return;
    }
    memcpy(image + change->at, &address, sizeof address);
}

static geodet_status deliver(const patch *result, const bindings *bound, char *image) {
    geodet_array source = {image + result->at, GEODET_BOOL, GEODET_HOST, 1, {result->amount}};
    geodet_array target = source;
    target.data = bound->buffers[result->index];
    target.device = bound->device;
    return geodet_array_copy(&source, &target, bound->stream);
}

/* x86-64 and AArch64 hand out the places of integers and of doubles independently, and let a
 * function ignore further arguments. So one type calls them all. The adapter refuses other CPUs. */
#define EIGHT(type) type, type, type, type, type, type, type, type
#define EIGHT_OF(x) (x)[0], (x)[1], (x)[2], (x)[3], (x)[4], (x)[5], (x)[6], (x)[7]
typedef geodet_status any_function(EIGHT(int64_t), EIGHT(int64_t), EIGHT(double));

geodet_status recording_replay(const recording *call, const bindings *bound, void **made,
                               const char **cause) {
    const patch *first = patches_of(call), *end = first + call->patch_count;
    arguments *given = malloc((size_t)call->image_bytes);
    if (!given) {
        *cause = "the host has no memory for a call's arguments";
        return GEODET_ERROR_MEMORY;
    }
    memcpy(given, end, (size_t)call->image_bytes);
    for (const patch *change = first; change < end; change++)
        apply(change, bound, (char *)given);
    geodet_status status = ((any_function *)call->function)(
        EIGHT_OF(given->words), EIGHT_OF(given->words + 8), EIGHT_OF(given->reals));
    for (const patch *change = first; change < end && status == GEODET_OK; change++)
        if (change->kind == PATCH_RESULT)
            status = deliver(change, bound, (char *)given);
    if (made)
        *made = given->made;
    free(given);
    return status;
}

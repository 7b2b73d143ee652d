/* A back end, and the device on which the program puts the arrays for it. */
#pragma once

#include <geodet/geodet.h>

#include <stdbool.h>

typedef struct target {
    char name[64];     /* as --backend takes it; never "auto" */
    char problem[512]; /* why it cannot run here; "" if it can */
    int32_t device;
    geodet_device_info hardware;
    geodet_context *context; /* from target_start on */
    void *stream;            /* likewise */
} target;

geodet_backend_info backend_at(int64_t index);

int32_t gpu_count(void);

/* `text` is its version if so, and else the reason, until the library next fails. */
bool transport_is_usable(const char *name, const char **text);

/* The flag if there is one, else GEODET_BACKEND, else null. */
const char *requested_backend(const char *flag);

/* Null and "auto" mean the best back end present. Dies if there is no such name. */
target target_find(const char *name);

/* What the library's "auto" picks for host arrays. */
target target_for_host(void);

enum { CHECK_AS_ENVIRONMENT_SAYS = -1, CHECK_NEVER = 0 };

/* Starts the device, or dies. `check_every` is as in geodet_context_options. */
void target_start(target *where, int64_t check_every);

void target_stop(target *where);

/* Whether the library's error says that the back end has no operations of that kind at all. */
bool target_lacks_family(const target *where, const char *message);

/* A few buffers of pinned host memory, which every device can use. Pinning costs more than a copy,
 * so each is made when it is first needed and lasts as long as the process. */
#pragma once

#include <stdatomic.h>

enum { PINNED_BUFFER_BYTES = 32 << 20 };

typedef struct pinned_buffer {
    atomic_bool in_use;
    char *data;
} pinned_buffer;

/* Null if all are in use, or if the host will pin no more. A device must be current. */
pinned_buffer *pinned_buffer_take(void);
void pinned_buffer_return(pinned_buffer *buffer);

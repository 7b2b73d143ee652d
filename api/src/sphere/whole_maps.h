/* Work that needs every ring of a map, in a plan that may be spread over ranks. The ranks trade
 * their bands of all the maps for the whole of a few, and back. */
#pragma once

#include "transformer.h"

typedef struct whole_maps_task {
    /* The output may be the input, and the batch may be 0. */
    geodet_status (*run)(const void *user, int64_t batch, const void *input, void *output);
    const void *user;
    int64_t batch;
    const void *input; /* this and the output are the rank's share */
    void *output;
} whole_maps_task;

/* At the start of the call's workspace; 0 on one rank. */
int64_t whole_maps_workspace_bytes(const geodet_sht *plan, int64_t batch);

geodet_status whole_maps_run(const transformer *with, const whole_maps_task *task,
                             const spi_call *call);

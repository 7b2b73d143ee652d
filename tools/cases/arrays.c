#include "arrays.h"

#include "support/random.h"

void *arrays_open(size_t bytes, const char *name, const target *where, case_instance *instance) {
    case_arrays *arrays = allocate_zeroed(1, bytes);
    *arrays = (case_arrays){.where = where, .name = name, .random = random_seed(name)};
    *instance = (case_instance){.state = arrays, .streams = true};
    geodet_call_init(&instance->call, sizeof instance->call);
    instance->call.stream = where->stream;
    return arrays;
}

geodet_status arrays_add(case_instance *instance, int which, geodet_array like) {
    case_arrays *arrays = instance->state;
    like.device = arrays->where->device;
    TRY(buffer_allocate(&arrays->buffers[which], like, arrays->options.unaligned));
    instance->data_bytes += array_bytes(&like);
    return GEODET_OK;
}

geodet_status arrays_add_output(case_instance *instance, int which, geodet_array like) {
    const case_arrays *arrays = instance->state;
    size_t next = 0;
    while (instance->outputs[next])
        next++;
    instance->outputs[next] = &arrays->buffers[which].array;
    return arrays_add(instance, which, like);
}

geodet_status arrays_add_input(case_instance *instance, int which, geodet_array like) {
    case_arrays *arrays = instance->state;
    TRY(arrays_add(instance, which, like));
    geodet_array *staged = &arrays->staged[which];
    TRY(buffer_stage(&arrays->buffers[which], staged));
    TRY(geodet_array_fill(staged, GEODET_FILL_SEEDED, arrays->name, which));
    if (!arrays->options.special || array_bytes(staged) == 0)
        return GEODET_OK;
    /* With half of the terms special nearly every sum is NaN, so only a third of the array is. */
    const int64_t elements = array_elements(staged);
    const geodet_array start = {staged->data, like.dtype, GEODET_HOST, 1, {(elements + 2) / 3}};
    return geodet_array_fill(&start, GEODET_FILL_SPECIAL, arrays->name, which);
}

geodet_status arrays_add_workspace(case_instance *instance, int which) {
    case_arrays *arrays = instance->state;
    const geodet_array bytes = {
        NULL, GEODET_BOOL, arrays->where->device, 1, {instance->workspace_bytes}};
    TRY(buffer_allocate(&arrays->buffers[which], bytes, arrays->options.unaligned));
    instance->call.workspace = arrays->buffers[which].array.data;
    instance->call.workspace_bytes = instance->workspace_bytes;
    return GEODET_OK;
}

geodet_status arrays_upload(case_arrays *arrays) {
    for (int which = 0; which < MOST_CASE_ARRAYS; which++) {
        geodet_array staged = arrays->staged[which];
        arrays->staged[which].data = NULL;
        if (staged.data)
            TRY(buffer_upload(&arrays->buffers[which], &staged, arrays->where->stream));
    }
    return GEODET_OK;
}

const geodet_array *arrays_at(const case_arrays *arrays, int which) {
    const geodet_array *array = &arrays->buffers[which].array;
    return array->ndim ? array : NULL;
}

int64_t arrays_pick(case_arrays *arrays, int64_t choices) {
    return (int64_t)((random_uniform(&arrays->random) + 1) / 2 * (double)choices);
}

int64_t arrays_set_index(case_arrays *arrays, int which, int64_t at, int64_t number) {
    if (arrays->options.missing && arrays_pick(arrays, 5) == 0)
        number = -1;
    array_set_integer(&arrays->staged[which], at, number);
    return number;
}

void arrays_release(case_instance *instance) {
    case_arrays *arrays = instance->state;
    for (int which = 0; which < MOST_CASE_ARRAYS; which++) {
        if (arrays->staged[which].data && arrays->where->device != GEODET_HOST)
            geodet_array_free(&arrays->staged[which]);
        buffer_free(&arrays->buffers[which]);
    }
    free(arrays);
    instance->state = NULL;
}

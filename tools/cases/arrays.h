/* Making, filling and freeing the arrays of a case. */
#pragma once

#include "buffer.h"
#include "words.h"

enum { MOST_CASE_ARRAYS = 7 };

/* A case's arrays, by a position that the family gives meaning to. */
typedef struct case_arrays {
    const target *where;
    const char *name;
    common_options options;
    uint64_t random;
    case_buffer buffers[MOST_CASE_ARRAYS];
    geodet_array staged[MOST_CASE_ARRAYS];
} case_arrays;

/* Gives the instance a zeroed state of `bytes` that starts with its arrays. */
void *arrays_open(size_t bytes, const char *name, const target *where, case_instance *instance);

/* Allocates an array of that dtype and shape, and counts it among the instance's data. */
geodet_status arrays_add(case_instance *instance, int which, geodet_array like);

/* The same, and lists it among the instance's outputs. */
geodet_status arrays_add_output(case_instance *instance, int which, geodet_array like);

/* arrays_add, with seeded or special numbers in `staged[which]`, which may be changed until
 * arrays_upload. */
geodet_status arrays_add_input(case_instance *instance, int which, geodet_array like);

/* Of the instance's `workspace_bytes`, for its call. */
geodet_status arrays_add_workspace(case_instance *instance, int which);

geodet_status arrays_upload(case_arrays *arrays);

/* Null if it was not added. */
const geodet_array *arrays_at(const case_arrays *arrays, int which);

/* From 0 to below `choices`. */
int64_t arrays_pick(case_arrays *arrays, int64_t choices);

/* Sets a staged index, or makes it -1 if the case has missing ones and chance says so. */
int64_t arrays_set_index(case_arrays *arrays, int which, int64_t at, int64_t number);

void arrays_release(case_instance *instance);

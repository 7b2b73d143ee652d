/* What the cases of grouping and of segments share: reading a name, and making arrays. */
#ifndef GEODET_TOOLS_CASES_GROUPING_SHARED_H
#define GEODET_TOOLS_CASES_GROUPING_SHARED_H

#include "buffer.h"
#include "words.h"

/* The unread rest of a name. Once something that must be there is not, it is bad. */
typedef struct name_reader {
    const char *rest;
    bool bad;
} name_reader;

/* These must come next. The words end with a null, and the result is a position among them. */
int name_choice(name_reader *name, const char *const *words);
int64_t name_number(name_reader *name, const char *prefix);
geodet_dtype name_dtype(name_reader *name);

/* The options that end a name: [/i32][/missing][/special][/unaligned] */
typedef struct common_options {
    geodet_dtype index_dtype;
    bool missing; /* one index in five is -1 */
    bool special;
    bool unaligned;
} common_options;

common_options name_finish(name_reader *name);

/* Fills the entry of a case that reads or writes about so many elements. */
bool case_describe(const char *text, double elements, test_case *entry);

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

/* The same, with seeded or special numbers in `staged[which]`, which may be changed until
 * arrays_upload. */
geodet_status arrays_add_input(case_instance *instance, int which, geodet_array like);

geodet_status arrays_upload(case_arrays *arrays);

/* Null if it was not added. */
const geodet_array *arrays_at(const case_arrays *arrays, int which);

/* From 0 to below `choices`. */
int64_t arrays_pick(case_arrays *arrays, int64_t choices);

/* Sets a staged index, or makes it -1 if the case has missing ones and chance says so. */
int64_t arrays_set_index(case_arrays *arrays, int which, int64_t at, int64_t number);

void array_set_integer(const geodet_array *array, int64_t at, int64_t number);

void arrays_release(case_instance *instance);

#endif

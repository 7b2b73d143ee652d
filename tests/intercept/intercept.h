/* Hooks around the library's operations, and its functions that create, destroy or give a size. The
 * wrappers are generated from the public headers, so a new function has one at once. */
#ifndef GEODET_TEST_INTERCEPT_H
#define GEODET_TEST_INTERCEPT_H

#include "support.h"

#include "cases/cases.h"

enum { MOST_FUNCTIONS = 256 };

typedef struct call_argument {
    const char *type; /* as the header spells it */
    const char *name;
    void *value; /* a hook may change it before the call */
} call_argument;

typedef struct library_call {
    const char *name;
    int function; /* its place in `library_functions` */
    int count;
    call_argument *arguments;
} library_call;

/* The program defines these two. The caller is given what after_call returns. */
void before_call(const library_call *call);
geodet_status after_call(const library_call *call, geodet_status status);

/* The value of the argument of that name; null if there is none. */
void *argument_named(const library_call *call, const char *name);

typedef struct library_function {
    const char *name;
    bool is_operation; /* it takes a geodet_call */
} library_function;

typedef struct struct_field {
    const char *owner; /* the type of a pointer to the struct, as an argument's is spelled */
    size_t owner_bytes;
    const char *type;
    const char *name;
    size_t offset;
} struct_field;

/* Both end with a zeroed entry. */
extern const library_function library_functions[];
extern const struct_field struct_fields[];

/* Which of those this thread has called. */
extern _Thread_local bool functions_reached[MOST_FUNCTIONS];

/* A few cases of the table, as near to that cost as it has them. Between them they have the words
 * of each family's names, and call every operation, or else the test fails. `run` is how it learns
 * what a case calls. The caller frees the list. */
case_list sample_cases(double cost, void (*run)(const test_case *entry));

#endif

/* The functions of the top degree and their slopes, for a few orders: see top_degree.h. */
#pragma once

#include "lanes.h"

/* One field has an order in each element of a vector. */
enum { ORDERS_AT_ONCE = LANES == 1 ? VECTOR_BYTES / 8 : 1 };

typedef struct top_function {
    double value[ORDERS_AT_ONCE];
    double slope[ORDERS_AT_ONCE]; /* by theta */
} top_function;

/* The rank's orders that go through the projection together. */
typedef struct order_set {
    int64_t first; /* among the rank's */
    int count;
    int64_t m[ORDERS_AT_ONCE];
    int64_t first_pair[ORDERS_AT_ONCE];
} order_set;

#define top_functions_find OF_VARIANT(top_functions_find)

/* Fills functions[pair] from the set's first pair on. `rows` has room for three of the table's. */
void top_functions_find(const projection_step *step, const order_set *orders, int side,
                        double *rows, top_function *functions);

#include "top_functions.h"

#include <string.h>

/* Rows of the orders around m, for the pairs from `first` up to `end`. */
typedef struct row_window {
    const top_degree *top;
    double spin;
    int64_t first;
    int64_t end;
    bool seeded;
    int64_t m;
    const double *above;
    const double *here;
    const double *below;
} row_window;

static void find_below(row_window *window, double *rows) {
    const top_degree *top = window->top;
    const double inverse = top->inverse_links[window->m];
    const double of_cotangent = 2 * (double)window->m * inverse;
    const double of_cosecant = 2 * window->spin * inverse;
    const double of_above = top->links[window->m + 1] * inverse;
    const double *cotangent = top->latitudes->cotangent;
    const double *cosecant = top->latitudes->cosecant;
    const double *above = window->above;
    const double *here = window->here;
    double *below = rows + window->m % 3 * top->pitch;
    /* Whole vectors, so that a pair's bits do not depend on where the loop starts. */
    for (int64_t pair = window->first; pair < window->end; pair += VECTOR_BYTES / 8) {
        _Pragma("omp simd") for (int64_t i = pair; i < pair + VECTOR_BYTES / 8; i++) below[i] =
            (of_cotangent * cotangent[i] + of_cosecant * cosecant[i]) * here[i] -
            of_above * above[i];
    }
    window->below = below;
}

/* Downwards. */
static void move_window(row_window *window, int64_t m, const double *table, double *rows) {
    const top_degree *top = window->top;
    if (m < top->listed) {
        window->below = table + m * top->pitch;
        window->here = window->below + top->pitch;
        window->above = window->here + top->pitch;
        return;
    }
    if (!window->seeded || window->m > top_degree_span_end(top, m)) {
        window->seeded = true;
        window->m = top_degree_span_end(top, m);
        window->above = table + top_degree_seed_row(top, m) * top->pitch;
        window->here = window->above + top->pitch;
        find_below(window, rows);
    }
    while (window->m > m) {
        window->m--;
        window->above = window->here;
        window->here = window->below;
        find_below(window, rows);
    }
}

void top_functions_find(const projection_step *step, const order_set *orders, int side,
                        double *rows, top_function *functions) {
    const top_degree *top = step->top;
    const int64_t first = orders->first_pair[0];
    const int64_t end = top->problem->pair_count;
    row_window window = {.top = top,
                         .spin = side ? top->problem->spin : -top->problem->spin,
                         .first = first - first % (VECTOR_BYTES / 8),
                         .end = end};
    if (orders->count < ORDERS_AT_ONCE)
        memset(functions + first, 0, (size_t)(end - first) * sizeof *functions);
    for (int i = orders->count - 1; i >= 0; i--) {
        const int64_t m = orders->m[i];
        move_window(&window, m, step->table + side * top->rows * top->pitch, rows);
        const double of_below = top->links[m] / 2;
        const double of_above = top->links[m + 1] / 2;
        for (int64_t pair = first; pair < end; pair++) {
            functions[pair].value[i] = window.here[pair];
            functions[pair].slope[i] =
                of_below * window.below[pair] - of_above * window.above[pair];
        }
    }
}

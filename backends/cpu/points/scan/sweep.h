/* Taking blocks of queries past their cloud's panels. A client sees only the rows that pass the
 * filter, in rising order, and lowers each query's cut as it learns more. */
#pragma once

#include "filter.h"

typedef struct sweep sweep;

typedef struct asker {
    int64_t row;
    double below, above; /* the query's own terms in the lower and the upper bound */
    float *cut;          /* only scores up to it pass; NaN once the query is done */
    void *state;         /* the client's */
} asker;

typedef struct sweep_client {
    const spi_search *search;
    const void *job;
    int64_t state_bytes;
    /* It sets the cut. A query that can have no neighbour is then stopped. */
    void (*begin)(const sweep *pass, asker *query);
    /* `passed` has a bit for each row of the panel in hand, and may have the query's own. */
    void (*take)(sweep *pass, asker *query, uint32_t passed, const float *scores);
    void (*end)(const sweep *pass, asker *query);
} sweep_client;

/* One block of queries. */
struct sweep {
    const sweep_client *client;
    scan_kernels kernels;
    filter bounds;
    int64_t cloud;
    int64_t first_row; /* of the panel in hand */
    int measured;      /* pairs of this panel so far */
    real *exact_panel;
};

geodet_status TYPED(sweep_run)(const sweep_client *client, const spi_call *call);

/* Writes the written squared distances to at least those rows of the panel in hand. `squared` is
 * aligned as a panel is. */
void TYPED(sweep_measure)(sweep *pass, const asker *query, uint32_t slots, real *squared);

static inline double in_frame(const sweep *pass, real squared) {
    const double scale = pass->bounds.frames[pass->cloud].scale;
    return squared * scale * scale;
}

/* Every row up to that squared distance has a score up to this. */
static inline float cut_for(const sweep *pass, const asker *query, real squared) {
    return (float)(in_frame(pass, squared) - query->below);
}

static inline uint32_t without_self(const sweep *pass, const asker *query, uint32_t slots) {
    const uint64_t own = (uint64_t)(query->row - pass->first_row);
    return !pass->client->search->include_self && own < PANEL_ROWS ? slots & ~(1U << own) : slots;
}

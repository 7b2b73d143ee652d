/* A case that runs across ranks: what each rank is given, and what it finds. */
#pragma once

#include "arena.h"

enum { RUNS = 2, PICTURE_SIDE = 128, NO_TILE = -1 };

typedef struct rank_site {
    target where;
    target reference;
    geodet_comm *comm;
    int32_t rank;
    int32_t ranks;
    arena input, mask, output, workspace;
} rank_site;

typedef enum picture_mark { MARK_NONE, MARK_WRONG, MARK_STRAY } picture_mark;

typedef struct rectangle {
    int64_t top;
    int64_t left;
    int64_t rows;
    int64_t columns;
} rectangle;

/* It holds no pointer, since it travels between processes. */
typedef struct rank_finding {
    geodet_status status;
    bool inapplicable; /* to this transport or number of ranks */
    bool aborted;
    bool exact;
    char message[512]; /* the error, why it is inapplicable, or what else was written to */
    /* Its positions are in the rank's whole output, which is a matrix. */
    geodet_report report;
    int64_t rows;
    int64_t columns;
    rectangle window;       /* what the rank should write */
    int64_t tile;           /* the one that it is the root of */
    int64_t traffic;        /* bytes of one call, sent or received, whichever are more */
    int64_t traffic_target; /* 0 if there is none */
    uint8_t cells[PICTURE_SIDE][PICTURE_SIDE]; /* the matrix, scaled; each is a picture_mark */
} rank_finding;

/* What a rank wrote that it should not have. */
typedef struct trespass {
    int64_t strays; /* elements of the output, in the run that had more */
    int64_t first_stray;
    bool input_changed;
    bool workspace_overrun;
} trespass;

/* Compares the window's two runs. The comparison's arrays have the window's elements. */
geodet_status finding_compare(rank_finding *found, geodet_comparison comparison);

/* Looks for strays in a downloaded output whose window has been cut, and around the workspace. */
geodet_status finding_inspect(rank_finding *found, const rank_site *site, int64_t element_bytes,
                              trespass *seen);

/* Last: a trespass outweighs what the comparison found. */
void finding_add_trespass(rank_finding *found, const trespass *seen);

geodet_comm_info site_comm_info(const rank_site *site);

/* A call on the site's stream, with a poisoned workspace. */
geodet_status site_call(rank_site *site, int64_t workspace_bytes, int run, geodet_call *call);

/* Waits for the call, but not for a dead rank. */
geodet_status site_wait(const rank_site *site);

/* Ranks as threads, and reductions whose whole effect is compared with a loop on one rank. */
#ifndef GEODET_TEST_TEAM_H
#define GEODET_TEST_TEAM_H

#include "support.h"

enum { MOST_TILES = 8, DTYPES = 6, MESSAGE_BYTES = 1024 };

extern const geodet_dtype all_dtypes[DTYPES];

/* The host, or GPU 0 if the program's argument is "cuda"; it is skipped if there is none. */
int32_t test_device(int argc, char **argv);
double test_seconds(void);

typedef struct member {
    geodet_comm *comm;
    int32_t rank;
    int32_t ranks;
    const void *shared;
    /* What member_note was last given. */
    geodet_status status;
    char message[MESSAGE_BYTES];
} member;

typedef struct team {
    int32_t ranks;
    member *members;
} team;

/* Its communicators are null. */
team team_create_empty(int32_t ranks);
team team_create(int32_t ranks, double timeout);
void team_destroy(team *all);

/* Runs `body` on a thread for each rank, and waits for them. */
void team_run(team *all, void (*body)(member *), const void *shared);

void member_note(member *self, geodet_status status);
geodet_comm_info member_info(const member *self);

/* All ranks noted that status and one message, which contains `words`. */
void team_expect_same(const team *all, geodet_status status, const char *words);

/* A seeded matrix, and a window that leaves `gap` elements of each row before it. */
typedef struct matrix {
    geodet_array whole;
    geodet_tile window;
} matrix;

typedef struct extent {
    int64_t rows;
    int64_t columns;
} extent;

matrix matrix_create(geodet_dtype dtype, int32_t device, extent size, int64_t gap, geodet_fill fill,
                     int64_t name, int32_t rank);

typedef struct scenario {
    int32_t device;
    const char *backend; /* null is "auto" */
    geodet_dtype dtype;
    geodet_fill fill;
    geodet_reduction reduction;
    geodet_mode mode;
    int64_t scratch_bytes; /* 0 is the default */
    int64_t count;
    int32_t roots[MOST_TILES];
    extent sizes[MOST_TILES];
    int64_t gap; /* times 1, 2 or 0, by rank */
    int64_t out_gap;
    bool in_place;
    bool planned;
    bool one_by_one;
    bool checked;
} scenario;

/* One rank's arguments for a scenario. */
typedef struct hand {
    const scenario *what;
    int32_t rank;
    int64_t own; /* the tile that it is the root of, or -1 */
    geodet_context *context;
    matrix inputs[MOST_TILES];
    matrix output;
    geodet_tile tiles[MOST_TILES];
    geodet_tile out;
    int32_t roots[MOST_TILES];
    int64_t count;
    geodet_tile_options options;
    geodet_call call;
    geodet_report report;
} hand;

void hand_open(hand *it, const scenario *what, int32_t rank);
void hand_close(hand *it);
geodet_status hand_reduce(hand *it, geodet_comm *comm);
geodet_status hand_plan(hand *it, geodet_comm *comm, geodet_tile_plan **plan);

/* Every matrix is as it was made, but for the result of reducing over `ranks`, if that is not 0. */
void hand_expect(const hand *it, int32_t ranks);

/* The scenario succeeds, with those matrices. */
void team_expect_right(team *all, const scenario *what);

#endif

/* The ranks family's cases: tiles reduced across ranks, and the arithmetic alone. */
#pragma once

#include "cases.h"

typedef enum tile_roots {
    ROOTS_ALL,
    ROOTS_HALF,
    ROOTS_REVERSED,
    ROOTS_FIRST,
    ROOTS_LAST
} tile_roots;

typedef struct tile_problem {
    geodet_reduction reduction;
    geodet_dtype dtype;
    int64_t rows;
    int64_t columns;
    int64_t terms; /* of a combine; 0 across ranks */
    tile_roots roots;
    int64_t matrix;        /* its side; 0 for one that just holds the tiles */
    int64_t scratch_bytes; /* 0 for the library's default */
    bool rank_fill;
    bool special;
    bool packed;
    bool ragged;
    bool in_place;
    bool no_workspace;
    bool plan;
    bool fast;
} tile_problem;

extern const case_row tile_rows[];
extern const case_row combine_rows[];
extern const case_row spread_rows[];

bool tile_problem_parse(const char *text, tile_problem *problem);

bool tile_case_parse(const char *text, test_case *entry);
bool combine_case_parse(const char *text, test_case *entry);

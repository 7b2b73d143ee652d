/* The named problems that `diff` checks and `bench` times. A name says all there is to a case. */
#pragma once

#include "finding.h"

#include "support/cli.h"
#include "support/target.h"

enum { CASE_NAME_BYTES = 192, MOST_CASE_OUTPUTS = 3 };

typedef enum case_size { CASE_SMALL, CASE_MEDIUM, CASE_LARGE } case_size;

typedef struct case_family case_family;

typedef struct test_case {
    const case_family *family;
    char name[CASE_NAME_BYTES]; /* in its one canonical spelling */
    double cost;                /* rough seconds of one core for a call on the reference */
    case_size size;
    bool lacks_data; /* its input is a file that is not here, so the table leaves it out */
    bool named;      /* asked for in full, so no size limit applies */
} test_case;

/* What no implementation of a case can avoid. */
typedef struct case_work {
    int64_t bytes; /* read and written */
    double multiply_adds;
    geodet_dtype precision; /* of those */
} case_work;

/* A case with its plan made and its arrays on the device. */
typedef struct case_instance {
    void *state; /* the family's */
    double plan_seconds;
    int64_t plan_bytes;
    int64_t workspace_bytes;
    int64_t data_bytes; /* input plus output */
    bool streams;       /* its least work is to move `data_bytes` */
    case_work least;    /* for one that does not; zeroed if no count is meaningful */
    geodet_call call;   /* with the stream and the workspace */
    const geodet_array *outputs[MOST_CASE_OUTPUTS]; /* null after the last */
    int prepared_outputs; /* so many of the first are written by `prepare`, and only read by `run`
                           */
} case_instance;

/* Each "{a,b}" in the pattern multiplies the names that it stands for. */
typedef struct case_row {
    const char *pattern;
    bool benchmark;
} case_row;

struct case_family {
    const case_row *rows; /* ends with a null pattern */
    /* Fills the name, cost and size. False unless the text is a complete name of this family. */
    bool (*parse)(const char *text, test_case *entry);
    /* `release` must follow, whether or not it succeeds. */
    geodet_status (*prepare)(const char *name, const target *where, case_instance *instance);
    geodet_status (*run)(const case_instance *instance);
    void (*release)(case_instance *instance);
    /* For a family that runs across ranks, in place of those three. It is collective. */
    geodet_status (*check_rank)(const char *name, rank_site *site, rank_finding *found);
};

extern const case_family sphere_family, coefficients_family, pixels_family, points_family,
    grouping_family, graph_family, segments_family, polygons_family, quadtree_family,
    combine_family, tile_family, spread_family, resampling_family, off_grid_family;

typedef struct case_list {
    test_case *cases;
    size_t count;
} case_list;

typedef enum case_scope { CASES_LOCAL, CASES_TIMED, CASES_ACROSS_RANKS } case_scope;

/* The cases that any filter picks, or all if there is no filter. A complete name picks that problem
 * alone, in the table or not; other filters are globs or substrings. Dies if one picks none. */
case_list cases_select(cli_operands filters, case_scope scope);

/* Dies unless the name is complete. */
test_case case_named(const char *name);

/* One name to a line, bare or as a JSON array. */
void case_list_print(const case_list *list, bool json);

/* Dies unless the word is "small", "medium" or "large". */
case_size case_size_parse(const char *word);

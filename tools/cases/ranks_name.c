/* ranks/tile/REDUCTION/DTYPE/ROWSxCOLUMNS/ROOTS[/inSIDE][/scratchBYTES][/OPTION]...
 * ranks/combine/REDUCTION/DTYPE/ROWSxCOLUMNS/kTILES[/special] */
#include "ranks.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_SIDE = 1 << 20, MOST_TERMS = 1 << 10, OPTIONS = 8 };

static const char *const reductions[] = {"sum", "mean", "min", "max"};
static const char *const root_sets[] = {"all", "half", "reversed", "first", "last"};
static const char *const dtypes[] = {
    [GEODET_FLOAT32] = "f32",   [GEODET_FLOAT64] = "f64", [GEODET_FLOAT16] = "f16",
    [GEODET_BFLOAT16] = "bf16", [GEODET_INT32] = "i32",   [GEODET_INT64] = "i64"};
static const char *const option_names[OPTIONS] = {"rankfill", "special",     "packed", "ragged",
                                                  "inplace",  "noworkspace", "plan",   "fast"};

static bool *option_at(tile_problem *p, int index) {
    bool *const options[OPTIONS] = {&p->rank_fill, &p->special,      &p->packed, &p->ragged,
                                    &p->in_place,  &p->no_workspace, &p->plan,   &p->fast};
    return options[index];
}

/* -1 if the part is none of the words. */
static int find_word(const char *part, const char *const *words, size_t count) {
    for (size_t i = 0; part && i < count; i++)
        if (words[i] && !strcmp(part, words[i]))
            return (int)i;
    return -1;
}

static bool read_number(const char *part, const char *prefix, int64_t least, int64_t most,
                        int64_t *number) {
    if (!part || strncmp(part, prefix, strlen(prefix)) != 0)
        return false;
    const char *digits = part + strlen(prefix);
    if (!*digits || digits[strspn(digits, "0123456789")])
        return false;
    *number = strtoll(digits, NULL, 10);
    return *number >= least && *number <= most;
}

static bool read_shape(char *part, tile_problem *p) {
    return read_number(strsep(&part, "x"), "", 0, LONGEST_SIDE, &p->rows) &&
           read_number(part, "", 0, LONGEST_SIDE, &p->columns);
}

static bool read_option(const char *part, tile_problem *p) {
    const int option = find_word(part, option_names, OPTIONS);
    if (option >= 0)
        *option_at(p, option) = true;
    if (p->terms)
        return !strcmp(part, "special");
    return option >= 0 || read_number(part, "in", 1, LONGEST_SIDE, &p->matrix) ||
           read_number(part, "scratch", 1, INT64_MAX / 2, &p->scratch_bytes);
}

bool tile_problem_parse(const char *text, tile_problem *problem) {
    char copy[CASE_NAME_BYTES];
    if (snprintf(copy, sizeof copy, "%s", text) >= (int)sizeof copy)
        return false;
    const bool combine = !strncmp(text, "ranks/combine/", strlen("ranks/combine/"));
    if (!combine && strncmp(text, "ranks/tile/", strlen("ranks/tile/")) != 0)
        return false;
    char *rest = strchr(copy + strlen("ranks/"), '/') + 1;
    const int reduction = find_word(strsep(&rest, "/"), reductions, COUNT_OF(reductions));
    const int dtype = find_word(strsep(&rest, "/"), dtypes, COUNT_OF(dtypes));
    tile_problem p = {0};
    if (reduction < 0 || dtype < 0 || !read_shape(strsep(&rest, "/"), &p))
        return false;
    const char *part = strsep(&rest, "/");
    const int roots = combine ? 0 : find_word(part, root_sets, COUNT_OF(root_sets));
    if (roots < 0 || (combine && !read_number(part, "k", 1, MOST_TERMS, &p.terms)))
        return false;
    while (rest)
        if (!read_option(strsep(&rest, "/"), &p))
            return false;
    p.reduction = (geodet_reduction)reduction;
    p.dtype = (geodet_dtype)dtype;
    p.roots = (tile_roots)roots;
    *problem = p;
    /* The fast mode promises nothing of special values. */
    return !(p.special && (p.rank_fill || p.fast)) && !(p.packed && (p.ragged || p.matrix));
}

static void describe(tile_problem *p, test_case *entry) {
    FILE *name = fmemopen(entry->name, sizeof entry->name, "w");
    if (!name)
        die("out of memory");
    fprintf(name, "ranks/%s/%s/%s/%" PRId64 "x%" PRId64, p->terms ? "combine" : "tile",
            reductions[p->reduction], dtypes[p->dtype], p->rows, p->columns);
    if (p->terms)
        fprintf(name, "/k%" PRId64, p->terms);
    else
        fprintf(name, "/%s", root_sets[p->roots]);
    if (p->matrix)
        fprintf(name, "/in%" PRId64, p->matrix);
    if (p->scratch_bytes)
        fprintf(name, "/scratch%" PRId64, p->scratch_bytes);
    for (int i = 0; i < OPTIONS; i++)
        if (*option_at(p, i))
            fprintf(name, "/%s", option_names[i]);
    fclose(name);
    entry->cost = 5e-9 * (double)(p->rows * p->columns * (p->terms ? p->terms : 8));
    entry->size = entry->cost <= 0.005 && !p->matrix ? CASE_SMALL
                  : entry->cost <= 0.25              ? CASE_MEDIUM
                                                     : CASE_LARGE;
}

static bool parse(const char *text, bool combine, test_case *entry) {
    tile_problem problem;
    if (!tile_problem_parse(text, &problem) || (problem.terms > 0) != combine)
        return false;
    describe(&problem, entry);
    return true;
}

bool tile_case_parse(const char *text, test_case *entry) {
    return parse(text, false, entry);
}

bool combine_case_parse(const char *text, test_case *entry) {
    return parse(text, true, entry);
}

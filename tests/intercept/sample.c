#include "intercept.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SEEN_BYTES = 1 << 14, MOST_EXCESS = 10 };

static int compare_distances(const void *left, const void *right, void *cost) {
    const test_case *cases[] = {left, right};
    const double a = fabs(log(cases[0]->cost / *(double *)cost));
    const double b = fabs(log(cases[1]->cost / *(double *)cost));
    /* Of equals, the longer name has more options. */
    const int longer = (int)strlen(cases[1]->name) - (int)strlen(cases[0]->name);
    return a != b ? (a > b) - (a < b) : longer ? longer : strcmp(cases[0]->name, cases[1]->name);
}

/* Adds the letters of the name's first `most` words to `seen`, for its family, and
 * tells whether any is new. The second is the operation, and counts apart from the others. */
static bool add_words(const test_case *entry, int most, char seen[SEEN_BYTES]) {
    bool is_new = false;
    const char *word = entry->name;
    for (int count = 0; word && count < most; count++, word = strchr(word + 1, '/')) {
        char key[CASE_NAME_BYTES];
        snprintf(key, sizeof key, " %p%s%.*s ", (const void *)entry->family, count == 1 ? "!" : "",
                 (int)strcspn(word + 1, "/0123456789") + 1, word);
        const size_t used = strlen(seen);
        if (!strstr(seen, key)) {
            EXPECT(snprintf(seen + used, SEEN_BYTES - used, "%s", key) < (int)(SEEN_BYTES - used));
            is_new = true;
        }
    }
    return is_new;
}

/* Null if there is none. */
static const char *first_unreached(void) {
    for (int i = 0; library_functions[i].name; i++)
        if (library_functions[i].is_operation && !functions_reached[i])
            return library_functions[i].name;
    return NULL;
}

static void add_by_words(case_list *sample, case_list table, double cost) {
    char seen[SEEN_BYTES] = "";
    for (const test_case *entry = table.cases; entry < table.cases + table.count; entry++) {
        /* A dear case is worth its time only for its operation, and so is one across ranks. */
        const bool is_cheap = entry->cost <= MOST_EXCESS * cost;
        const int words = !is_cheap || entry->family->check_rank ? 2 : CASE_NAME_BYTES;
        if (entry->cost > 0 && (is_cheap || entry->size == CASE_SMALL) &&
            add_words(entry, words, seen))
            sample->cases[sample->count++] = *entry;
    }
}

case_list sample_cases(double cost, void (*run)(const test_case *entry)) {
    case_list table = cases_select((cli_operands){0}, CASES_LOCAL);
    const case_list across = cases_select((cli_operands){0}, CASES_ACROSS_RANKS);
    table.cases = realloc(table.cases, (table.count + across.count) * sizeof(test_case));
    EXPECT(table.cases);
    memcpy(table.cases + table.count, across.cases, across.count * sizeof(test_case));
    table.count += across.count;
    free(across.cases);
    qsort_r(table.cases, table.count, sizeof(test_case), compare_distances, &cost);

    case_list sample = {allocate_zeroed(2 * table.count, sizeof(test_case)), 0};
    add_by_words(&sample, table, cost);
    memset(functions_reached, 0, sizeof functions_reached);
    for (size_t i = 0; i < sample.count; i++)
        run(&sample.cases[i]);
    for (size_t i = 0; i < table.count && first_unreached(); i++) {
        bool before[MOST_FUNCTIONS];
        memcpy(before, functions_reached, sizeof before);
        if (table.cases[i].size == CASE_SMALL)
            run(&table.cases[i]);
        if (memcmp(before, functions_reached, sizeof before) != 0)
            sample.cases[sample.count++] = table.cases[i];
    }
    free(table.cases);
    if (first_unreached())
        test_fail(__FILE__, __LINE__, "no small case of tools/cases calls %s", first_unreached());
    return sample;
}

#include "cases.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const case_family *const families[] = {
    &sphere_family, &coefficients_family, &pixels_family,     &points_family,   &grouping_family,
    &graph_family,  &segments_family,     &polygons_family,   &quadtree_family, &combine_family,
    &tile_family,   &spread_family,       &resampling_family, &off_grid_family};

static bool parse_name(const char *text, test_case *entry) {
    for (size_t i = 0; i < COUNT_OF(families); i++) {
        *entry = (test_case){.family = families[i]};
        if (families[i]->parse(text, entry))
            return true;
    }
    return false;
}

test_case case_named(const char *name) {
    test_case entry;
    if (!parse_name(name, &entry))
        die("malformed case name: %s", name);
    return entry;
}

static bool is_in_scope(const case_family *family, case_scope scope) {
    return (family->check_rank != NULL) == (scope == CASES_ACROSS_RANKS);
}

static void add_once(case_list *list, const test_case *entry) {
    for (size_t i = 0; i < list->count; i++) {
        if (!strcmp(list->cases[i].name, entry->name)) {
            list->cases[i].named |= entry->named;
            return;
        }
    }
    test_case *grown = realloc(list->cases, (list->count + 1) * sizeof *grown);
    if (!grown)
        die("out of memory");
    list->cases = grown;
    list->cases[list->count++] = *entry;
}

/* Writes the index-th name of the pattern, counting with the first braces fastest. False once the
 * names have run out. */
static bool expand(const char *pattern, size_t index, char name[CASE_NAME_BYTES]) {
    char *end = name;
    while (*pattern) {
        if (*pattern != '{') {
            *end++ = *pattern++;
            continue;
        }
        const char *close = strchr(pattern, '}');
        size_t choices = 1;
        for (const char *c = pattern; c < close; c++)
            choices += *c == ',';
        const char *choice = pattern + 1;
        for (size_t skip = index % choices; skip > 0; skip--)
            choice = strchr(choice, ',') + 1;
        end = mempcpy(end, choice, strcspn(choice, ",}"));
        index /= choices;
        pattern = close + 1;
    }
    *end = '\0';
    return index == 0;
}

static case_list whole_table(case_scope scope) {
    case_list table = {0};
    for (size_t i = 0; i < COUNT_OF(families); i++) {
        for (const case_row *row = families[i]->rows; row->pattern; row++) {
            if (!is_in_scope(families[i], scope) || (scope == CASES_TIMED && !row->benchmark))
                continue;
            char name[CASE_NAME_BYTES];
            for (size_t index = 0; expand(row->pattern, index, name); index++) {
                const test_case entry = case_named(name);
                if (!entry.lacks_data)
                    add_once(&table, &entry);
            }
        }
    }
    return table;
}

static bool matches(const char *filter, const char *name) {
    return strpbrk(filter, "*?[") ? fnmatch(filter, name, 0) == 0 : strstr(name, filter) != NULL;
}

static bool add_filter(case_list *list, const case_list *table, const char *filter,
                       case_scope scope) {
    test_case entry;
    if (parse_name(filter, &entry)) {
        if (!is_in_scope(entry.family, scope))
            die_of_usage("%s runs %s", filter,
                         entry.family->check_rank ? "only under diff --ranks"
                                                  : "on one rank, without --ranks");
        entry.named = true;
        add_once(list, &entry);
        return true;
    }
    bool found = false;
    for (size_t i = 0; i < table->count; i++) {
        if (matches(filter, table->cases[i].name)) {
            add_once(list, &table->cases[i]);
            found = true;
        }
    }
    return found;
}

case_list cases_select(cli_operands filters, case_scope scope) {
    const case_list table = whole_table(scope);
    if (filters.count == 0)
        return table;
    case_list list = {0};
    for (int i = 0; i < filters.count; i++)
        if (!add_filter(&list, &table, filters.words[i], scope))
            die("no case matches '%s', and it is not a complete name such as %s; --list shows "
                "the cases",
                filters.words[i], table.cases[0].name);
    free(table.cases);
    return list;
}

void case_list_print(const case_list *list, bool json) {
    for (size_t i = 0; i < list->count; i++) {
        const char *name = list->cases[i].name;
        if (json)
            printf("%c\"%s\"%c\n", i ? ' ' : '[', name, i + 1 < list->count ? ',' : ']');
        else
            puts(name);
    }
}

case_size case_size_parse(const char *word) {
    static const char *const names[] = {"small", "medium", "large"};
    for (size_t size = 0; size < COUNT_OF(names); size++)
        if (!strcmp(word, names[size]))
            return (case_size)size;
    die_of_usage("--size takes small, medium or large, not '%s'", word);
}

#include "cases.h"

static bool parse(const char *text, test_case *entry) {
    return !text && !entry;
}

const case_family grouping_family = {.rows = (const case_row[]){{0}}, .parse = parse};

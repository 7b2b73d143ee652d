/* An exact operation fails its check for one wrong bit in either output, and writes nothing. */
#include "search.h"

#include <stdlib.h>

int main(void) {
    static const char *const cases[][2] = {
        {"wrong-row", "gross: 1 of 150 elements of index"},
        {"rounding", "rounding: 1 of 150 elements of distance"},
        {"unwritten", "unwritten: 1 of 150 elements of distance"},
        {"overrun", "overrun (it wrote outside distance)"}};
    search it = search_create("faulty", GEODET_HOST);
    geodet_array before = test_copy_to(GEODET_HOST, &it.distance);
    geodet_report report = {.size = sizeof report};
    const geodet_call call = {.size = sizeof call, .report = &report};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        setenv("GEODET_TEST_FAULT", cases[i][0], 1);
        EXPECT_ERROR(search_run(&it, &call), GEODET_ERROR_MISMATCH, cases[i][1]);
        EXPECT(test_same_bits(&it.distance, &before));
    }
    setenv("GEODET_TEST_FAULT", "none", 1);
    EXPECT_OK(search_run(&it, &call));
    EXPECT(!test_same_bits(&it.distance, &before));

    search overlapping = it;
    overlapping.distance.data = it.index.data;
    EXPECT_ERROR(search_run(&overlapping, NULL), GEODET_ERROR_ARGUMENT, "index overlaps distance");
    geodet_array_free(&before);
    search_destroy(&it);
    return 0;
}

/* Check mode finds one wrong 16-bit element, in either half of a poison. */
#include "literals.h"

#include <stdlib.h>

int main(void) {
    static const char *const cases[][2] = {{"rounding", "rounding: 1 of"},
                                           {"flipped-sign", "absolute difference 3 at"},
                                           {"unwritten", "unwritten: 1 of"},
                                           {"overrun", "it wrote outside grouped"},
                                           {"none", ""}};
    geodet_context *context = test_named_context("careless");
    geodet_report report = {.size = sizeof report};
    const geodet_call call = {.size = sizeof call, .report = &report};
    uint16_t one_and_a_half[] = {0x3E00};
    int32_t rows[4] = {0};
    for (int64_t k = 1; k <= 4; k++) {
        for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
            const bool faulty = *cases[i][1];
            uint16_t out[4] = {0};
            setenv("GEODET_TEST_FAULT", cases[i][0], 1);
            EXPECT_ERROR(geodet_group(context, INTEGERS(rows, 1, k),
                                      HOST_ARRAY(one_and_a_half, GEODET_FLOAT16, 1, 1), NULL, NULL,
                                      HOST_ARRAY(out, GEODET_FLOAT16, 1, k, 1), &call),
                         faulty ? GEODET_ERROR_MISMATCH : GEODET_OK, cases[i][1]);
            EXPECT(report.elements == k && out[k - 1] == (faulty ? 0 : 0x3E00));
        }
    }
    geodet_context_destroy(context);
    return 0;
}

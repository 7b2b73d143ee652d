/* Spectra of coefficients small enough to sum by hand. */
#include "support.h"

#include <math.h>

static geodet_context *context;

static void expect_spectrum(const geodet_array *a, const geodet_array *b, int64_t mmax,
                            geodet_layout layout, const double expected[3]) {
    geodet_spectrum_options options;
    geodet_spectrum_options_init(&options, sizeof options);
    options.mmax = mmax;
    options.layout = layout;
    double values[3];
    const geodet_array spectrum = {values, GEODET_FLOAT64, GEODET_HOST, 1, {3}};
    EXPECT_OK(geodet_spectrum(context, a, b, &spectrum, &options, NULL));
    for (int l = 0; l < 3; l++)
        EXPECT(values[l] == expected[l]);
}

int main(void) {
    context = test_named_context("reference");
    /* (l, m) = (0, 0), (1, 0), (2, 0), (1, 1), (2, 1), (2, 2) */
    double a_values[] = {2, NAN, 1, NAN, 3, NAN, 2, -3, 1, 1, 0, 4};
    double b_values[] = {-1, NAN, 5, NAN, 1, NAN, 1, 1, 2, -1, 7, 0.5};
    geodet_array a = {a_values, GEODET_COMPLEX128, GEODET_HOST, 1, {6}};
    const geodet_array b = {b_values, GEODET_COMPLEX128, GEODET_HOST, 1, {6}};
    expect_spectrum(&a, NULL, -1, GEODET_LAYOUT_PACKED, (double[]){4, 9, 9});
    expect_spectrum(&a, &a, 2, GEODET_LAYOUT_PACKED, (double[]){4, 9, 9});
    expect_spectrum(&a, &b, -1, GEODET_LAYOUT_PACKED, (double[]){-2, 1, 1.8});
    a.shape[0] = 5;
    expect_spectrum(&a, NULL, 1, GEODET_LAYOUT_PACKED, (double[]){4, 9, 2.6});

    double rows[3][4] = {{2, NAN, NAN, NAN}, {1, NAN, 2, -3}, {3, NAN, 1, 1}};
    const geodet_array dense = {rows, GEODET_COMPLEX128, GEODET_HOST, 2, {3, 2}};
    expect_spectrum(&dense, NULL, 1, GEODET_LAYOUT_DENSE, (double[]){4, 9, 2.6});

    float sets[2][6] = {{2, 0, 1, 0, 2, -3}, {3, 0, 2, 0, 0, 2}};
    float values[2][2];
    const geodet_array batch = {sets, GEODET_COMPLEX64, GEODET_HOST, 2, {2, 3}};
    const geodet_array spectra = {values, GEODET_FLOAT32, GEODET_HOST, 2, {2, 2}};
    EXPECT_OK(geodet_spectrum(context, &batch, NULL, &spectra, NULL, NULL));
    EXPECT(values[0][0] == 4 && values[0][1] == 9 && values[1][0] == 9 && values[1][1] == 4);
    geodet_context_destroy(context);
    return 0;
}

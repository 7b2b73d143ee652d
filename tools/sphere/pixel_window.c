/* The square of the window is the mean, over pairs of points in one pixel, of the Legendre
 * polynomial of their separation g; with spin 2, of Wigner's d(l, 2, 2). Both are power series in
 * u = sin(g / 2)^2, so the means of the powers of u serve for every l. */
#include "pixel_window.h"

#include <math.h>

/* Above MOST_NSIDE the pixels only shrink, and keep their mix of shapes. */
enum { NODES = 7, POINTS = NODES * NODES, POWERS = 26, MOST_NSIDE = 64 };

/* Gauss-Legendre's rule on -1 to 1. */
static const double node_places[NODES] = {
    -0.9491079123427585, -0.7415311855993945, -0.4058451513773972, 0,
    0.4058451513773972,  0.7415311855993945,  0.9491079123427585};
static const double node_weights[NODES] = {
    0.1294849661688697, 0.2797053914892767, 0.3818300505051189, 0.4179591836734694,
    0.3818300505051189, 0.2797053914892767, 0.1294849661688697};

/* x and y run from 0 to 1 across a northern or an equatorial base pixel, from its south corner. */
static void direction_at(int northern, double x, double y, double direction[3]) {
    const double height = x + y - 1 + northern; /* 1 where the cap starts, and 2 at the pole */
    const double width = fmin(2 - height, 1);
    const double z = height > 1 ? 1 - width * width / 3 : 2 * height / 3;
    const double longitude = M_PI / 4 * (x - y) / width;
    direction[0] = sqrt(1 - z * z) * cos(longitude);
    direction[1] = sqrt(1 - z * z) * sin(longitude);
    direction[2] = z;
}

/* Adds `share` times the means of (u nside^2)^k over one pixel, for k from 1. */
static void add_pixel(int nside, int northern, int x, int y, double share, double means[POWERS]) {
    double directions[POINTS][3];
    double weights[POINTS];
    for (int i = 0; i < POINTS; i++) {
        direction_at(northern, (x + 0.5 + node_places[i / NODES] / 2) / nside,
                     (y + 0.5 + node_places[i % NODES] / 2) / nside, directions[i]);
        weights[i] = node_weights[i / NODES] * node_weights[i % NODES] / 4;
    }
    for (int i = 0; i < POINTS; i++) {
        for (int j = 0; j < i; j++) {
            double u = 0;
            for (int axis = 0; axis < 3; axis++) {
                const double half = (directions[i][axis] - directions[j][axis]) * nside / 2;
                u += half * half;
            }
            double term = 2 * share * weights[i] * weights[j];
            for (int k = 1; k < POWERS; k++) {
                term *= u;
                means[k] += term;
            }
        }
    }
}

static void find_means(int nside, double means[POWERS]) {
    means[0] = 1;
    /* Eight base pixels are like the northern one and four like the other, and each is its own
     * mirror image. */
    for (int northern = 0; northern < 2; northern++)
        for (int x = 0; x < nside; x++)
            for (int y = 0; y <= x; y++)
                add_pixel(nside, northern, x, y,
                          (1 + northern) * (1 + (x != y)) / (3.0 * nside * nside), means);
}

/* d(l, s, s) is (1 - u)^s times the hypergeometric series F(s - l, s + l + 1; 1; u). */
static double window_at(const double means[POWERS], double area, double l, int spin) {
    double sum = 0;
    double factor = 1;
    for (int k = 0; k + spin < POWERS; k++) {
        sum +=
            factor * (spin ? means[k] - (2 * means[k + 1] - means[k + 2] / area) / area : means[k]);
        factor *= (spin - l + k) * (spin + l + 1 + k) / ((k + 1) * (k + 1) * area);
    }
    return sqrt(sum);
}

void pixel_window(int64_t nside, int64_t lmax, double *scalar, double *spin) {
    double means[POWERS] = {0};
    find_means(nside < MOST_NSIDE ? (int)nside : MOST_NSIDE, means);
    const double area = (double)nside * (double)nside;
    for (int64_t l = 0; l <= lmax; l++) {
        scalar[l] = window_at(means, area, (double)l, 0);
        spin[l] = l < 2 ? 0 : window_at(means, area, (double)l, 2);
    }
}

/* The side of a line, in integers, for when float64 cannot tell. */
#include "plane.h"

#include <string.h>

enum { TERMS = 6, FRACTION_BITS = 52, WIDEST_SHIFT = 120 };

__extension__ typedef __int128 wide;

/* value * 2^exponent, but for a factor that all share. */
typedef struct term {
    wide value;
    int exponent;
} term;

static term term_of(double x) {
    uint64_t bits = 0;
    memcpy(&bits, &x, sizeof bits);
    const int exponent = (int)(bits >> FRACTION_BITS & 0x7FF);
    const uint64_t one = (uint64_t)1 << FRACTION_BITS;
    const int64_t size = (int64_t)((bits & (one - 1)) | (exponent ? one : 0));
    return (term){bits >> 63 ? -size : size, exponent ? exponent : 1};
}

int exact_side(spot a, spot b, spot p) {
    const double factors[TERMS][2] = {{a.at[X], b.at[Y]}, {-a.at[X], p.at[Y]},
                                      {b.at[X], p.at[Y]}, {-b.at[X], a.at[Y]},
                                      {p.at[X], a.at[Y]}, {-p.at[X], b.at[Y]}};
    term rising[TERMS];
    for (int i = 0; i < TERMS; i++) {
        const term u = term_of(factors[i][0]);
        const term v = term_of(factors[i][1]);
        const term product = {u.value * v.value, u.exponent + v.exponent};
        int place = i;
        for (; place > 0 && rising[place - 1].exponent > product.exponent; place--)
            rising[place] = rising[place - 1];
        rising[place] = product;
    }
    /* The sum so far is floored to each term's unit. What that drops is positive and less than a
     * unit, so it matters only if the rest comes to 0. */
    wide sum = rising[0].value;
    bool dropped = false;
    for (int i = 1; i < TERMS; i++) {
        const int gap = rising[i].exponent - rising[i - 1].exponent;
        const int shift = gap < WIDEST_SHIFT ? gap : WIDEST_SHIFT;
        dropped |= (sum & (((wide)1 << shift) - 1)) != 0;
        sum = (sum >> shift) + rising[i].value;
    }
    return sum < 0 ? -1 : sum > 0 || dropped;
}

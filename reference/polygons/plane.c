/* Every finite float64 is a whole multiple of 2^-1126, so a sum of products of two is a whole
 * multiple of that number's square. It is worked out here in full, as on paper. */
#include "plane.h"

enum {
    MANTISSA_BITS = 53,
    LEAST_EXPONENT = -1073, /* as frexp gives it */
    DIGIT_BITS = 16,
    BASE = 1 << DIGIT_BITS,
    DIGITS = 4, /* of a mantissa */
    SUM_DIGITS = 2 * ((1024 - LEAST_EXPONENT) / DIGIT_BITS + DIGITS + 1)
};

/* The sum of digits[i] * BASE^(place + i). A digit has a sign, and is below BASE^2. */
typedef struct whole {
    int64_t digits[DIGITS];
    int place;
} whole;

static whole whole_of(double x) {
    int exponent = 0;
    int64_t mantissa = (int64_t)ldexp(frexp(x, &exponent), MANTISSA_BITS);
    const int shift = exponent - LEAST_EXPONENT;
    whole number = {.place = shift / DIGIT_BITS};
    for (int i = 0; i < DIGITS; i++, mantissa /= BASE)
        number.digits[i] = mantissa % BASE * ((int64_t)1 << shift % DIGIT_BITS);
    return number;
}

static void add_product(int64_t *sum, double x, double y) {
    const whole a = whole_of(x);
    const whole b = whole_of(y);
    for (int i = 0; i < DIGITS; i++) {
        for (int j = 0; j < DIGITS; j++) {
            const int64_t product = a.digits[i] * b.digits[j];
            sum[a.place + b.place + i + j] += product % BASE;
            sum[a.place + b.place + i + j + 1] += product / BASE;
        }
    }
}

/* Once each digit is smaller than the base, the highest that is not 0 outweighs the rest. */
static int sign_of(const int64_t *sum) {
    int sign = 0;
    int64_t carry = 0;
    for (int i = 0; i < SUM_DIGITS; i++) {
        const int64_t digit = (sum[i] + carry) % BASE;
        carry = (sum[i] + carry) / BASE;
        if (digit != 0)
            sign = digit > 0 ? 1 : -1;
    }
    return sign;
}

/* 1 if p is left of the line from a to b, -1 if it is right of it, and 0 if it is on it. */
static int side(point a, point b, point p) {
    int64_t sum[SUM_DIGITS] = {0};
    const point corners[] = {a, b, p, a};
    for (int i = 0; i < 3; i++) {
        add_product(sum, corners[i].x, corners[i + 1].y);
        add_product(sum, -corners[i].y, corners[i + 1].x);
    }
    return sign_of(sum);
}

static bool is_on(point p, edge e) {
    return is_between(p.y, e.a.y, e.b.y, 0) && is_between(p.x, e.a.x, e.b.x, 0) &&
           side(e.a, e.b, p) == 0;
}

/* Whether the edge crosses the ray from p towards greater x. A vertex on it counts as below it. */
static bool crosses_ray(point p, edge e) {
    if ((e.a.y > p.y) == (e.b.y > p.y))
        return false;
    if (!is_between(p.x, e.a.x, e.b.x, 0))
        return p.x < e.a.x;
    return side(e.a, e.b, p) == (e.b.y > e.a.y ? 1 : -1);
}

location locate(point p, const spi_polygons *polygons, int64_t ring, int64_t end) {
    bool inside = false;
    for (; ring < end; ring++) {
        for (int64_t i = 0; i < ring_length(polygons, ring); i++) {
            const edge e = ring_edge(polygons, ring, i);
            if (is_on(p, e))
                return BOUNDARY;
            inside ^= crosses_ray(p, e);
        }
    }
    return inside ? INSIDE : OUTSIDE;
}

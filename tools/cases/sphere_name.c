/* sphere/OPERATION[/nNSIDE[/ORDER]|/KINDRINGSxLONGITUDES]/lLMAX[/mMMAX][/sSPIN]/bBATCH/f32|f64
 *                          [/pol][/dense][/iITERATIONS|/idefault][/ringweights]
 *                          [/mask|/masks][/tableBYTES][/unaligned][/nophase][/drop][/gradient]
 * LMAX and MMAX may be written in terms of nside, as "2n" or "3n-1". The grid may also be one of
 * reduced.h. */
#include "sphere.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *const operation_names[] = {"synthesis",  "adjoint", "analysis", "power",
                                              "cross",      "regrid",  "winds",    "slopes",
                                              "divergence", "fit"};

static const char *const latitude_names[] = {"gauss", "lobatto", "equiangular", "midpoint"};
static const char *const order_names[] = {"ring",   "nest",   [GEODET_ORDER_XY_S_E] = "xy-s-e",
                                          "xy-e-s", "xy-w-n", "xy-n-w",
                                          "xy-s-w", "xy-e-n", "xy-w-s",
                                          "xy-n-e"};

enum { ABSENT = -1, MOST_DIGITS = 15, LARGEST_LMAX = (1 << 24) - 1 };

static bool read_digits(const char **text, int64_t *number) {
    const size_t digits = strspn(*text, "0123456789");
    if (digits == 0 || digits > MOST_DIGITS)
        return false;
    *number = strtoll(*text, NULL, 10);
    *text += digits;
    return true;
}

/* Reads a part such as "l128" into a field that is still absent.
 * `nside` is 0 where "n" is not allowed. */
static bool read_number(const char *part, const char *prefix, int64_t nside, int64_t *field) {
    if (*field != ABSENT || strncmp(part, prefix, strlen(prefix)) != 0)
        return false;
    const char *rest = part + strlen(prefix);
    int64_t number = 0;
    int64_t less = 0;
    if (!read_digits(&rest, &number))
        return false;
    if (*rest == 'n' && nside > 0) {
        rest++;
        if (__builtin_mul_overflow(number, nside, &number))
            return false;
        if (*rest == '-' && (rest++, !read_digits(&rest, &less)))
            return false;
    }
    if (*rest || less > number)
        return false;
    *field = number - less;
    return true;
}

static bool read_word(const char *part, const char *word, bool *field) {
    if (strcmp(part, word) != 0)
        return false;
    *field = true;
    return true;
}

bool sphere_order_parse(const char *word, geodet_order *order) {
    for (size_t i = 0; i < COUNT_OF(order_names); i++) {
        if (order_names[i] && !strcmp(word, order_names[i])) {
            *order = (geodet_order)i;
            return true;
        }
    }
    return false;
}

static bool read_latlon(const char *part, sphere_problem *p) {
    if (p->rings == 0 && reduced_take(&part, &p->reduced, &p->rings, &p->longitudes))
        return !*part;
    for (size_t i = 0; i < COUNT_OF(latitude_names) && p->rings == 0; i++) {
        const size_t length = strlen(latitude_names[i]);
        if (strncmp(part, latitude_names[i], length) != 0)
            continue;
        part += length;
        p->latitudes = (geodet_latitudes)i;
        return read_digits(&part, &p->rings) && *part++ == 'x' &&
               read_digits(&part, &p->longitudes) && !*part && p->rings > 0;
    }
    return false;
}

static bool read_part(const char *part, sphere_problem *p, int64_t *bits, bool *by_default) {
    return sphere_order_parse(part, &p->order) || read_latlon(part, p) ||
           read_number(part, "s", 0, &p->spin) || read_word(part, "pol", &p->polarised) ||
           read_number(part, "n", 0, &p->nside) || read_number(part, "l", p->nside, &p->lmax) ||
           read_number(part, "m", p->nside, &p->mmax) || read_number(part, "b", 0, &p->batch) ||
           read_number(part, "f", 0, bits) || read_number(part, "i", 0, &p->iterations) ||
           read_number(part, "table", 0, &p->table_bytes) || read_word(part, "dense", &p->dense) ||
           read_word(part, "ringweights", &p->ring_weights) ||
           read_word(part, "mask", &p->shared_mask) || read_word(part, "masks", &p->own_masks) ||
           read_word(part, "unaligned", &p->unaligned) ||
           read_word(part, "drop", &p->drops_orders) || read_word(part, "idefault", by_default) ||
           read_word(part, "nophase", &p->plain_phase) || read_word(part, "gradient", &p->gradient);
}

static bool read_operation(const char *part, sphere_operation *operation) {
    for (size_t i = 0; part && i < COUNT_OF(operation_names); i++) {
        if (!strcmp(part, operation_names[i])) {
            *operation = (sphere_operation)i;
            return true;
        }
    }
    return false;
}

static bool is_consistent(const sphere_problem *p) {
    const bool is_spectrum = p->operation == SPHERE_POWER || p->operation == SPHERE_CROSS;
    const bool has_grid = p->nside != ABSENT || p->rings > 0;
    if (is_spectrum ? has_grid || p->spin != ABSENT || p->table_bytes != ABSENT || p->plain_phase ||
                          p->drops_orders || p->gradient
                    : (p->rings > 0 ? p->nside != ABSENT : p->nside < 1) || p->polarised ||
                          p->spin > INT32_MAX)
        return false;
    if (p->nside == ABSENT && (p->order != GEODET_ORDER_RING || p->ring_weights))
        return false;
    if (p->gradient && p->operation > SPHERE_CROSS && p->operation != SPHERE_FIT)
        return false;
    if (p->operation != SPHERE_ANALYSIS && p->operation != SPHERE_FIT &&
        (p->iterations != ABSENT || p->ring_weights || p->shared_mask || p->own_masks))
        return false;
    return p->lmax != ABSENT && p->lmax <= LARGEST_LMAX && p->mmax <= p->lmax &&
           p->batch != ABSENT && !(p->shared_mask && p->own_masks);
}

bool sphere_problem_parse(const char *text, sphere_problem *problem) {
    char copy[CASE_NAME_BYTES];
    if (snprintf(copy, sizeof copy, "%s", text) >= (int)sizeof copy)
        return false;
    sphere_problem p = {0};
    p.nside = p.spin = p.lmax = p.mmax = p.batch = p.iterations = p.table_bytes = ABSENT;
    int64_t bits = ABSENT;
    bool by_default = false;
    char *rest = copy;
    if (strcmp(strsep(&rest, "/"), "sphere") != 0 ||
        !read_operation(strsep(&rest, "/"), &p.operation))
        return false;
    while (rest)
        if (!read_part(strsep(&rest, "/"), &p, &bits, &by_default))
            return false;
    if (!is_consistent(&p) || (bits != 32 && bits != 64) ||
        (by_default && (p.operation != SPHERE_ANALYSIS || p.iterations != ABSENT)))
        return false;
    p.precision = bits == 32 ? GEODET_FLOAT32 : GEODET_FLOAT64;
    p.nside = p.nside == ABSENT ? 0 : p.nside;
    p.spin = p.spin == ABSENT ? 0 : p.spin;
    p.mmax = p.mmax == ABSENT ? p.lmax : p.mmax;
    p.iterations = p.iterations == ABSENT && !by_default ? 0 : p.iterations;
    *problem = p;
    return true;
}

static void append_word(char *name, bool present, const char *word) {
    const size_t used = strlen(name);
    if (present)
        snprintf(name + used, CASE_NAME_BYTES - used, "/%s", word);
}

static void append_number(char *name, bool present, const char *prefix, int64_t number) {
    const size_t used = strlen(name);
    if (present)
        snprintf(name + used, CASE_NAME_BYTES - used, "/%s%" PRId64, prefix, number);
}

static void write_name(const sphere_problem *p, char *name) {
    snprintf(name, CASE_NAME_BYTES, "sphere/%s", operation_names[p->operation]);
    append_number(name, p->nside > 0, "n", p->nside);
    append_word(name, p->order != GEODET_ORDER_RING, order_names[p->order]);
    append_number(name, p->rings > 0 && !p->reduced, latitude_names[p->latitudes], p->rings);
    if (p->reduced)
        reduced_write(name + strlen(name), CASE_NAME_BYTES - strlen(name), p->reduced, p->rings,
                      p->longitudes);
    else if (p->rings > 0)
        snprintf(name + strlen(name), CASE_NAME_BYTES - strlen(name), "x%" PRId64, p->longitudes);
    append_number(name, true, "l", p->lmax);
    append_number(name, p->mmax < p->lmax, "m", p->mmax);
    append_number(name, p->spin > 0, "s", p->spin);
    append_number(name, true, "b", p->batch);
    append_number(name, true, "f", 8 * geodet_dtype_bytes(p->precision));
    append_word(name, p->polarised, "pol");
    append_word(name, p->dense, "dense");
    append_number(name, p->iterations > 0, "i", p->iterations);
    append_word(name, p->iterations < 0, "idefault");
    append_word(name, p->ring_weights, "ringweights");
    append_word(name, p->shared_mask, "mask");
    append_word(name, p->own_masks, "masks");
    append_number(name, p->table_bytes != ABSENT, "table", p->table_bytes);
    append_word(name, p->unaligned, "unaligned");
    append_word(name, p->plain_phase, "nophase");
    append_word(name, p->drops_orders, "drop");
    append_word(name, p->gradient, "gradient");
}

/* About 1 ns for each (l, m, ring pair), and 30 ns for each pixel and coefficient. */
static double estimate_seconds(const sphere_problem *p) {
    const double modes = (double)geodet_coefficient_count(p->lmax, p->mmax, GEODET_LAYOUT_PACKED);
    const double nside = (double)p->nside;
    const double rings = (double)p->rings;
    const double pixels = 12 * nside * nside + rings * (double)p->longitudes;
    const double pass =
        (p->spin ? 5 : 1) * (1e-9 * modes * (2 * nside + rings / 2) + 30e-9 * (pixels + modes));
    return pass * (double)p->batch * (double)sphere_passes(p);
}

bool sphere_case_parse(const char *text, test_case *entry) {
    sphere_problem problem;
    if (!sphere_problem_parse(text, &problem))
        return false;
    write_name(&problem, entry->name);
    entry->cost = estimate_seconds(&problem);
    if (problem.nside <= 33 && entry->cost <= 0.005)
        entry->size = CASE_SMALL;
    else
        entry->size = entry->cost <= 0.25 ? CASE_MEDIUM : CASE_LARGE;
    return true;
}

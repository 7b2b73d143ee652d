/* Every struct that starts with its size, as a program with older or newer headers has it. */
#include "support.h"

#include <stdio.h>
#include <string.h>

enum { ROOM = 512, BEYOND = 0xa5 };

static geodet_context *context;
static geodet_grid *grid;
static geodet_sht *plan;
static geodet_comm *comm;

static double reals[12] = {1, 2, 3, 4}, result[12];
static int64_t integers[1];
static const geodet_array map = {reals, GEODET_FLOAT64, GEODET_HOST, 1, {12}};
static const geodet_array sets = {reals, GEODET_COMPLEX128, GEODET_HOST, 1, {6}};
static const geodet_array new_sets = {result, GEODET_COMPLEX128, GEODET_HOST, 1, {6}};
static const geodet_array matrix = {reals, GEODET_FLOAT64, GEODET_HOST, 2, {1, 2}};
static const geodet_array new_matrix = {result, GEODET_FLOAT64, GEODET_HOST, 2, {1, 2}};

static geodet_status use_context_options(void *it) {
    geodet_context *made = NULL;
    const geodet_status status = geodet_context_create(it, &made);
    geodet_context_destroy(made);
    return status;
}

static geodet_status use_call(void *it) {
    return geodet_sht_adjoint(plan, &map, &new_sets, it);
}

static geodet_status use_sht_options(void *it) {
    geodet_sht *made = NULL;
    const geodet_status status = geodet_sht_create(context, grid, GEODET_HOST, it, NULL, &made);
    geodet_sht_destroy(made);
    return status;
}

static geodet_status use_analysis_options(void *it) {
    return geodet_sht_analysis(plan, &map, &new_sets, it, NULL);
}

static geodet_status use_least_squares_options(void *it) {
    return geodet_sht_least_squares(plan, &map, &new_sets, it, NULL);
}

static geodet_status use_spectrum_options(void *it) {
    const geodet_array power = {result, GEODET_FLOAT64, GEODET_HOST, 1, {3}};
    return geodet_spectrum(context, &sets, NULL, &power, it, NULL);
}

static geodet_status use_filter_options(void *it) {
    const geodet_modes modes = {.lmax = 2, .mmax = 2};
    return geodet_filter(context, &sets, &modes, &new_sets, NULL, it, NULL);
}

static geodet_status use_evaluation_options(void *it) {
    const geodet_sht_options band = {offsetof(geodet_sht_options, mmax), .lmax = 2};
    const geodet_array values = {result, GEODET_FLOAT64, GEODET_HOST, 1, {1}};
    geodet_evaluator *made = NULL;
    EXPECT_OK(geodet_evaluator_create(context, GEODET_HOST, &band, 0.1, NULL, &made));
    const geodet_status status = geodet_evaluate(made, &sets, &matrix, &values, it, NULL);
    geodet_evaluator_destroy(made);
    return status;
}

static geodet_status use_rotation(void *it) {
    const geodet_modes modes = {.lmax = 2, .mmax = 2};
    return geodet_rotate(context, &sets, &modes, it, &new_sets, NULL);
}

static geodet_status use_knn_options(void *it) {
    const geodet_array index = {integers, GEODET_INT32, GEODET_HOST, 2, {1, 2}};
    return geodet_knn(context, &(geodet_clouds){&matrix, NULL}, NULL, &index, &new_matrix, it,
                      NULL);
}

static geodet_status use_within_options(void *it) {
    const geodet_array offsets = {(int64_t[2]){0}, GEODET_INT64, GEODET_HOST, 1, {2}};
    return geodet_within_count(context, &(geodet_clouds){&matrix, NULL}, NULL, 1, &offsets, NULL,
                               it, NULL);
}

static geodet_status use_segment_options(void *it) {
    const geodet_array groups = {&(int64_t){0}, GEODET_INT64, GEODET_HOST, 1, {1}};
    return geodet_segment_reduce(context, &matrix, &groups, &new_matrix, NULL, it, NULL);
}

static geodet_status use_tile_options(void *it) {
    return geodet_tile_reduce(context, comm, &(geodet_tile){matrix, 2},
                              &(geodet_tile){new_matrix, 2}, 0, it, NULL);
}

static geodet_status use_comm_options(void *it) {
    geodet_comm *made = NULL;
    const geodet_status status = geodet_comm_create_threads(1, it, &made);
    geodet_comm_destroy(made);
    return status;
}

static geodet_status exchange_nothing(void *user, const geodet_exchange *exchange, char *reason,
                                      size_t reason_bytes) {
    (void)user, (void)exchange, (void)reason, (void)reason_bytes;
    return GEODET_OK;
}

static geodet_status use_transport(void *it) {
    geodet_transport *transport = it;
    transport->ranks = 1;
    transport->exchange = exchange_nothing;
    geodet_comm *made = NULL;
    const geodet_status status = geodet_comm_create(transport, NULL, &made);
    geodet_comm_destroy(made);
    return status;
}

static geodet_status compare(geodet_comparison *comparison, geodet_report *report) {
    comparison->expected = comparison->first_run = &map;
    return geodet_compare(comparison, report);
}

static geodet_status use_comparison(void *it) {
    return compare(it, &(geodet_report){.size = sizeof(geodet_report)});
}

static geodet_status use_report(void *it) {
    return compare(&(geodet_comparison){.size = sizeof(geodet_comparison)}, it);
}

static geodet_status use_backend_info(void *it) {
    return geodet_backend_describe(0, it);
}

static geodet_status use_device_info(void *it) {
    return geodet_device_describe(GEODET_HOST, it);
}

static geodet_status use_contract(void *it) {
    return geodet_contract_describe(GEODET_OPERATION_SYNTHESIS, GEODET_FLOAT64, 2, it);
}

static geodet_status use_sht_info(void *it) {
    return geodet_sht_describe(plan, it);
}

static geodet_status use_sht_share(void *it) {
    return geodet_sht_share_describe(grid, NULL, 0, 1, it);
}

static geodet_status use_comm_info(void *it) {
    return geodet_comm_describe(comm, it);
}

typedef struct sized_struct {
    const char *name;
    size_t size;
    size_t shortest; /* with the fields that have no default */
    bool is_read;    /* by the library; else it is written */
    void (*init)(void *it, size_t size);
    geodet_status (*use)(void *it);
} sized_struct;

/* clang-format off */
#define STRUCTS(X)                                                                                 \
    X(context_options, size, true)        X(call, size, true)                                      \
    X(sht_options, size, true)            X(analysis_options, size, true)                          \
    X(least_squares_options, size, true)  X(spectrum_options, size, true)                          \
    X(filter_options, size, true)         X(knn_options, size, true)                               \
    X(within_options, size, true)         X(evaluation_options, size, true)                        \
    X(rotation, size, true)                                                                        \
    X(segment_options, size, true)        X(tile_options, size, true)                              \
    X(comm_options, size, true)           X(transport, exchange, true)                             \
    X(comparison, first_run, true)        X(report, size, false)                                   \
    X(backend_info, size, false)          X(device_info, size, false)                              \
    X(contract, size, false)              X(sht_info, size, false)                                 \
    X(sht_share, size, false)             X(comm_info, size, false)
/* clang-format on */

#define DEFINE_INIT(name, last_needed, is_read)                                                    \
    static void init_##name(void *it, size_t size) {                                               \
        geodet_##name##_init(it, size);                                                            \
    }
STRUCTS(DEFINE_INIT)

#define ROW(name, last_needed, is_read)                                                            \
    {"geodet_" #name "_init",                                                                      \
     sizeof(geodet_##name),                                                                        \
     offsetof(geodet_##name, last_needed) + 8,                                                     \
     is_read,                                                                                      \
     init_##name,                                                                                  \
     use_##name},
static const sized_struct structs[] = {STRUCTS(ROW)};

/* What lies past the caller's size would be refused, or crash the library, if it were read. */
static void try_size(const sized_struct *kind, size_t size) {
    _Alignas(8) uint8_t whole[ROOM] = {0};
    _Alignas(8) uint8_t theirs[ROOM];
    memset(theirs, BEYOND, ROOM);
    kind->init(whole, kind->size);
    kind->init(theirs, size);
    EXPECT(!memcmp(theirs, &size, sizeof size));
    EXPECT(!memcmp(theirs + sizeof size, whole + sizeof size, size - sizeof size));
    EXPECT_OK(kind->use(whole));
    EXPECT_OK(kind->use(theirs));
    EXPECT(!memcmp(theirs + sizeof size, whole + sizeof size, size - sizeof size));
    for (size_t at = size; at < ROOM; at++)
        EXPECT(theirs[at] == BEYOND);
    if (size > kind->size && kind->is_read) {
        theirs[size - 1] = 1;
        EXPECT_ERROR(kind->use(theirs), GEODET_ERROR_ARGUMENT, "sets a field at byte");
    }
}

static const size_t struct_count = sizeof structs / sizeof *structs;

/* Tries each struct that the header has an initialiser for, and counts them. */
static size_t try_header(const char *path) {
    FILE *header = fopen(path, "re");
    EXPECT(header);
    size_t tried = 0;
    for (char line[256], symbol[128]; fgets(line, sizeof line, header);) {
        if (sscanf(line, "GEODET_API void %127[a-z0-9_]", symbol) != 1 || !strstr(symbol, "_init"))
            continue;
        puts(symbol);
        const sized_struct *kind = structs;
        while (strcmp(kind->name, symbol) != 0)
            if (++kind == structs + struct_count)
                test_fail(__FILE__, __LINE__, "%s has no row in this test", symbol);
        EXPECT(kind->size + 16 < ROOM);
        for (size_t size = kind->shortest; size <= kind->size + 16; size += 8)
            try_size(kind, size);
        tried++;
    }
    fclose(header);
    return tried;
}

/* The arguments are the public headers. */
int main(int argc, char **argv) {
    context = test_named_context("reference");
    EXPECT_OK(geodet_grid_create_healpix(1, GEODET_ORDER_RING, &grid));
    EXPECT_OK(geodet_sht_create(context, grid, GEODET_HOST, NULL, NULL, &plan));
    EXPECT_OK(geodet_comm_create_threads(1, NULL, &comm));
    size_t tried = 0;
    for (int i = 1; i < argc; i++)
        tried += try_header(argv[i]);
    EXPECT(tried == struct_count);
    geodet_comm_destroy(comm);
    geodet_sht_destroy(plan);
    geodet_grid_destroy(grid);
    geodet_context_destroy(context);
    return 0;
}

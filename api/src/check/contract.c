#include "contract.h"

#include "runtime/array.h"
#include "runtime/sized.h"

static const geodet_contract exact = {0};

void geodet_contract_init(geodet_contract *contract, size_t size) {
    sized_init(contract, size, &exact, sizeof exact);
}

geodet_contract contract_bounded(double norm_bound) {
    return (geodet_contract){.norm_bound = norm_bound, .element_bound = 300 * norm_bound};
}

static double epsilon_of(geodet_dtype dtype) {
    switch (dtype) {
    case GEODET_BFLOAT16:
        return 0x1p-7;
    case GEODET_FLOAT16:
        return 0x1p-10;
    case GEODET_FLOAT32:
        return 0x1p-23;
    case GEODET_FLOAT64:
        return 0x1p-52;
    default:
        return 0;
    }
}

geodet_contract contract_of(geodet_operation operation, geodet_dtype precision, int64_t extent) {
    switch (operation) {
    case GEODET_OPERATION_SYNTHESIS:
    case GEODET_OPERATION_ADJOINT:
    case GEODET_OPERATION_ANALYSIS:
    case GEODET_OPERATION_SPECTRUM:
    case GEODET_OPERATION_PIXEL_CENTRES:
    case GEODET_OPERATION_RANDOM_COEFFICIENTS:
        return contract_bounded(precision == GEODET_FLOAT32 ? 5e-6 : 1e-15 * ((double)extent + 64));
    case GEODET_OPERATION_FAST_TILE_REDUCTION: {
        const double bound = (double)extent * epsilon_of(precision);
        return (geodet_contract){.norm_bound = bound, .element_bound = bound};
    }
    case GEODET_OPERATION_TILE_REDUCTION:
    case GEODET_OPERATION_KNN:
    case GEODET_OPERATION_FARTHEST:
    case GEODET_OPERATION_GROUPING:
    case GEODET_OPERATION_SEGMENTS:
    case GEODET_OPERATION_POLYGONS:
    case GEODET_OPERATION_QUADTREE:
    case GEODET_OPERATION_PIXELS:
    case GEODET_OPERATION_FILTER:
        break;
    }
    return exact;
}

static geodet_status describe(geodet_operation operation, geodet_dtype precision, int64_t extent,
                              geodet_contract *contract, spi_error *error) {
    SPI_TRY(sized_check(contract, "contract", error));
    if (operation < GEODET_OPERATION_SYNTHESIS || operation > GEODET_OPERATION_RANDOM_COEFFICIENTS)
        return FAIL_ARGUMENT(error, "operation is %d, expected a geodet_operation", (int)operation);
    if (operation != GEODET_OPERATION_TILE_REDUCTION &&
        operation != GEODET_OPERATION_FAST_TILE_REDUCTION &&
        operation != GEODET_OPERATION_GROUPING && operation != GEODET_OPERATION_SEGMENTS)
        SPI_TRY(dtype_expect_precision(precision, "precision", error));
    if (!dtype_is_reducible(precision))
        return FAIL_ARGUMENT(error, "precision is %s, expected a real or integer dtype",
                             geodet_dtype_name(precision));
    if (extent < 0)
        return FAIL_ARGUMENT(error, "extent is %" PRId64 ", expected 0 or more", extent);
    const geodet_contract ours = contract_of(operation, precision, extent);
    sized_write(contract, &ours, sizeof ours);
    return GEODET_OK;
}

geodet_status geodet_contract_describe(geodet_operation operation, geodet_dtype precision,
                                       int64_t extent, geodet_contract *contract) {
    RETURN_PUBLISHED(describe, operation, precision, extent, contract);
}

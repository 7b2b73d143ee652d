/* The bounds of each operation. */
#pragma once

#include <geodet/check.h>

/* The arguments are valid ones of geodet_contract_describe. */
geodet_contract contract_bounded(double norm_bound);

geodet_contract contract_of(geodet_operation operation, geodet_dtype precision, int64_t extent);

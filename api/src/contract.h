/* The bounds of each operation. */
#ifndef GEODET_SRC_CONTRACT_H
#define GEODET_SRC_CONTRACT_H

#include <geodet/check.h>

/* The arguments are valid ones of geodet_contract_describe. */
geodet_contract contract_of(geodet_operation operation, geodet_dtype precision, int64_t extent);

#endif

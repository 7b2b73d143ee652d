// What the grouping kernels share. An edge is a position in the index.
#pragma once

#include "common/numbers.cuh"
#include "common/row_tiling.cuh"
#include "spi_grouping.h"

template <typename Given>
struct GroupingJob : Given {
    spi_fault *faults;
    RowTiling tiling;

    // -1 for a missing or a bad one. Of the threads that share an edge, that of column 0 reports.
    DEVICE_INLINE int row_of(int64_t edge, int64_t column) const {
        const int64_t row = read_number(this->of.index, this->of.index_dtype, edge);
        if (uint64_t(row) < uint64_t(this->of.rows))
            return int(row);
        if (row != -1 && column == 0)
            record_fault(faults, SPI_FAULT_ROW, edge, row, this->of.rows);
        return -1;
    }

    DEVICE_INLINE int64_t query_of(int64_t edge) const {
        return unsigned(edge) / unsigned(this->of.k);
    }
};

template <typename Given>
cudaError_t launch_grouping(void (*kernel)(GroupingJob<Given>), int64_t rows, int64_t columns,
                            int pack, const Given &given, const spi_call *call, int turns = 1) {
    return launch_rows(kernel, rows, columns, pack, stream_of(call),
                       GroupingJob<Given>{given, call->faults, {}}, turns);
}

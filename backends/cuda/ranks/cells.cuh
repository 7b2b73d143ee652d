// One thread for each cell of a tile. A cell is what a thread reads at once: an element, or 16
// bytes.
#pragma once

#include "common/launch.cuh"

constexpr int CELL_THREADS = 256;
constexpr int WIDEST_CELL = 16;

struct Cell {
    int64_t row;
    int64_t column;
};

// A block is as wide as the tile allows, and takes several rows of a narrow one.
struct Cells {
    int64_t rows;
    int64_t columns;
    int blocks_across;

    DEVICE_INLINE bool find(Cell *cell) const {
        BlockIndex block;
        cell->column = int64_t(block.take(blocks_across)) * blockDim.x + threadIdx.x;
        cell->row = int64_t(block.rest()) * blockDim.y + threadIdx.y;
        return cell->row < rows && cell->column < columns;
    }
};

// The job has `cells`, which this fills in.
template <typename Job>
cudaError_t launch_cells(void (*kernel)(Job), int64_t rows, int64_t columns, cudaStream_t stream,
                         Job job) {
    if (columns == 0)
        return cudaSuccess;
    const int width = 1 << log2_up(smaller(columns, CELL_THREADS));
    const int height = CELL_THREADS / width;
    const int64_t across = divide_up(columns, width);
    job.cells = {rows, columns, int(smaller(across, INT_MAX))};
    return launch(kernel, across * divide_up(rows, height), dim3(unsigned(width), unsigned(height)),
                  stream, job);
}

template <typename... Kernels>
cudaError_t load_kernels(Kernels... kernels) {
    cudaError_t result = cudaSuccess;
    cudaFuncAttributes unused;
    ((result = result == cudaSuccess ? cudaFuncGetAttributes(&unused, kernels) : result), ...);
    return result;
}

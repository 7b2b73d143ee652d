// Puts rows in the order of a key of any length, one word at a time from the least significant.
#pragma once

#include "launch.cuh"
#include "sorting.h"

#include <utility>

template <typename Word>
struct WordsJob {
    sorting order;
    Word word;
    bool starts;
};

template <typename Word>
__global__ void gather_words(const __grid_constant__ WordsJob<Word> job) {
    const int64_t i = item_number();
    if (i >= job.order.count)
        return;
    const int row = job.starts ? int(i) : job.order.sorted_values[i];
    job.order.values[i] = row;
    job.order.keys[i] = job.word(row);
}

// The rows are in `sorted_values`, and their last words in `sorted_keys`. Ties stay in row order.
class RowOrder {
  public:
    RowOrder(const sorting &room, cudaStream_t stream) : order_(room), stream_(stream) {}

    // `word` gives a row's word on the device, of which the low `bits` count.
    template <typename Word>
    cudaError_t sort_by(const Word &word, int bits = 32) {
        order_.key_bits = int(larger(bits, 1));
        const WordsJob<Word> job = {order_, word, std::exchange(starts_, false)};
        RETURN_IF_FAILED(launch_items(gather_words<Word>, order_.count, stream_, job));
        return sort_pairs(&order_, stream_);
    }

  private:
    sorting order_;
    cudaStream_t stream_;
    bool starts_ = true;
};

// One item's part of a list of pairs, which stays inside the list whatever the offsets are.
#pragma once

#include "numbers.cuh"
#include "spi_pairs.h"

class PairSlots {
  public:
    // The item after the last has no slots, and checks where the offsets end.
    DEVICE_INLINE PairSlots(const spi_pairs &pairs, int64_t item, int64_t items)
        : pairs_(pairs), item_(int(item)), start_(pairs.offsets[item]) {
        const int64_t end = item < items ? pairs.offsets[item + 1] : pairs.total;
        promised_ = int64_t(uint64_t(end) - uint64_t(start_));
        sound_ = (item == 0 ? start_ == 0 : start_ >= 0) && start_ <= end && end <= pairs.total;
    }

    DEVICE_INLINE bool has_room() const { return sound_ && promised_ > 0; }

    DEVICE_INLINE void add(int64_t other) {
        if (sound_ && found_ < promised_) {
            write_number(pairs_.first, pairs_.dtype, start_ + found_, item_);
            set(found_, other);
        }
        found_++;
    }

    // Says whether the pairs were as promised.
    DEVICE_INLINE bool finish(spi_fault *faults) const {
        const bool right = sound_ && found_ == promised_;
        if (!right)
            record_fault(faults, SPI_FAULT_PAIRS, item_, promised_, 0);
        return right;
    }

    // By the second of each pair. A heap needs no more memory.
    DEVICE_INLINE void sort() const {
        for (int64_t top = found_ / 2 - 1; top >= 0; top--)
            sink(top, get(top), found_);
        for (int64_t last = found_ - 1; last > 0; last--) {
            const int64_t moved = get(last);
            set(last, get(0));
            sink(0, moved, last);
        }
    }

  private:
    DEVICE_INLINE int64_t get(int64_t i) const {
        return read_number(pairs_.second, pairs_.dtype, start_ + i);
    }
    DEVICE_INLINE void set(int64_t i, int64_t other) const {
        write_number(pairs_.second, pairs_.dtype, start_ + i, other);
    }

    DEVICE_INLINE void sink(int64_t hole, int64_t other, int64_t size) const {
        for (int64_t child = 2 * hole + 1; child < size; hole = child, child = 2 * child + 1) {
            child += int(child + 1 < size && get(child + 1) > get(child));
            if (get(child) <= other)
                break;
            set(hole, get(child));
        }
        set(hole, other);
    }

    const spi_pairs &pairs_;
    int item_;
    int64_t start_;
    int64_t promised_;
    int64_t found_ = 0;
    bool sound_;
};

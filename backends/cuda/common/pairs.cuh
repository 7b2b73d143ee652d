// One item's part of a list of pairs, which stays inside the list whatever the offsets are.
#pragma once

#include "numbers.cuh"
#include "spi_pairs.h"

// Where the offsets put an item's pairs.
struct PairRange {
    int64_t start;
    int64_t promised;
    bool sound;

    // The item after the last has no slots, and checks where the offsets end.
    DEVICE_INLINE PairRange(const int64_t *offsets, int64_t total, int64_t item, int64_t items)
        : start(offsets[item]) {
        const int64_t end = item < items ? offsets[item + 1] : total;
        promised = int64_t(uint64_t(end) - uint64_t(start));
        sound = (item == 0 ? start == 0 : start >= 0) && start <= end && end <= total;
    }

    // Says whether the pairs were as promised.
    DEVICE_INLINE bool expect(int64_t found, int64_t item, spi_fault *faults) const {
        const bool right = sound && found == promised;
        if (!right)
            record_fault(faults, SPI_FAULT_PAIRS, item, promised, 0);
        return right;
    }
};

class PairSlots {
  public:
    DEVICE_INLINE PairSlots(const spi_pairs &pairs, int64_t item, int64_t items)
        : pairs_(pairs), item_(int(item)), range_(pairs.offsets, pairs.total, item, items) {}

    DEVICE_INLINE bool has_room() const { return range_.sound && range_.promised > 0; }

    DEVICE_INLINE void add(int64_t other) {
        if (range_.sound && found_ < range_.promised) {
            write_number(pairs_.first, pairs_.dtype, range_.start + found_, item_);
            set(found_, other);
        }
        found_++;
    }

    DEVICE_INLINE bool finish(spi_fault *faults) const {
        return range_.expect(found_, item_, faults);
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
        return read_number(pairs_.second, pairs_.dtype, range_.start + i);
    }
    DEVICE_INLINE void set(int64_t i, int64_t other) const {
        write_number(pairs_.second, pairs_.dtype, range_.start + i, other);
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
    PairRange range_;
    int64_t found_ = 0;
};

// A warp keeps the least keys of those that it meets, in shared memory.
#pragma once

#include "neighbour.cuh"

DEVICE_INLINE int from_partner(int row, int mask) {
    return int(__shfl_xor_sync(ALL_LANES, row, mask));
}

template <typename Real>
DEVICE_INLINE Neighbour<Real> from_partner(Neighbour<Real> own, int mask) {
    return {Real(__shfl_xor_sync(ALL_LANES, own.squared, mask)), from_partner(own.row, mask)};
}

// A bitonic sort in registers, with ITEMS neighbouring keys in each lane. Each merge starts with
// mirrored partners, so that every comparison puts the lesser key first.
template <typename Key, int ITEMS>
class WarpSort {
  public:
    static DEVICE_INLINE void sort(Key *keys, int count, Key last) {
        WarpSort own;
#pragma unroll
        for (int i = 0; i < ITEMS; i++)
            own.keys_[i] = i * WARP + own_lane() < count ? keys[i * WARP + own_lane()] : last;
#pragma unroll
        for (int size = 2; size <= ITEMS; size *= 2) {
            own.order_items(size - 1);
            own.finish_items(size / 4);
        }
        // Rolled up, the long sorts stay in the instruction cache.
        if constexpr (ITEMS <= 2) {
#pragma unroll
            for (int lanes = 2; lanes <= WARP; lanes *= 2)
                own.merge(lanes);
        } else {
#pragma unroll 1
            for (int lanes = 2; lanes <= WARP; lanes *= 2)
                own.merge(lanes);
        }
        __syncwarp();
#pragma unroll
        for (int i = 0; i < ITEMS; i++)
            keys[own_lane() * ITEMS + i] = own.keys_[i];
    }

  private:
    DEVICE_INLINE void merge(int lanes) {
        order_lanes<ITEMS - 1>(lanes - 1, lanes / 2);
        for (int mask = lanes / 4; mask > 0; mask /= 2)
            order_lanes<0>(mask, mask);
        finish_items(ITEMS / 2);
    }

    template <int ITEM_MASK>
    DEVICE_INLINE void order_lanes(int mask, int highest_bit) {
        const bool first = (own_lane() & highest_bit) == 0;
        Key others[ITEMS];
#pragma unroll
        for (int i = 0; i < ITEMS; i++)
            others[i] = from_partner(keys_[i ^ ITEM_MASK], mask);
#pragma unroll
        for (int i = 0; i < ITEMS; i++)
            keys_[i] = (others[i] < keys_[i]) == first ? others[i] : keys_[i];
    }

    DEVICE_INLINE void order_items(int mask) {
#pragma unroll
        for (int i = 0; i < ITEMS; i++) {
            const Key own = keys_[i];
            const Key other = keys_[i ^ mask];
            if (i < (i ^ mask)) {
                keys_[i] = other < own ? other : own;
                keys_[i ^ mask] = other < own ? own : other;
            }
        }
    }

    DEVICE_INLINE void finish_items(int first_mask) {
#pragma unroll
        for (int mask = ITEMS / 2; mask > 0; mask /= 2)
            if (mask <= first_mask)
                order_items(mask);
    }

    Key keys_[ITEMS];
};

// By the shortest network that is long enough. No key is above `last`.
template <typename Key, int CAPACITY, int ITEMS = 1>
DEVICE_INLINE void sort_keys(Key *keys, int count, Key last) {
    if constexpr (ITEMS * WARP < CAPACITY) {
        if (count > ITEMS * WARP)
            return sort_keys<Key, CAPACITY, 2 * ITEMS>(keys, count, last);
    }
    WarpSort<Key, ITEMS>::sort(keys, count, last);
}

// Keys pile up unsorted. Only when there are twice as many as wanted are they sorted and cut back.
template <typename Key, int CAPACITY>
class Selection {
  public:
    static constexpr int MOST = CAPACITY / 2;

    // Only keys below `bar` are kept.
    DEVICE_INLINE Selection(Key *room, int wanted, Key bar)
        : keys_(room), wanted_(wanted), crowded_(min(max(2 * wanted, 2 * WARP), CAPACITY - WARP)),
          bar_(bar) {
        __syncwarp();
    }

    DEVICE_INLINE Key bar() const { return bar_; }
    DEVICE_INLINE int count() const { return count_; }
    DEVICE_INLINE Key operator[](int i) const { return keys_[i]; }

    DEVICE_INLINE void add(bool exists, Key key) {
        const bool kept = int(exists) & int(key < bar_);
        const unsigned lanes = __ballot_sync(ALL_LANES, kept);
        if (kept)
            keys_[count_ + lanes_before(lanes)] = key;
        count_ += count_bits(lanes);
        if (count_ > crowded_)
            sort();
    }

    // Leaves at most the wanted keys, in order.
    DEVICE_INLINE void sort() {
        __syncwarp();
        sort_keys<Key, CAPACITY>(keys_, count_, bar_);
        __syncwarp();
        if (count_ >= wanted_) {
            count_ = wanted_;
            bar_ = keys_[wanted_ - 1];
        }
    }

  private:
    Key *keys_;
    int wanted_;
    int crowded_;
    int count_ = 0;
    Key bar_;
};

// One thread's k nearest so far. The list starts full of a mark that any kept neighbour beats.
#pragma once

#include "neighbour.cuh"

constexpr int HANDED = 8;

template <typename Real>
using Handover = Neighbour<Real>[WARP][HANDED + 1];

// Sorted, in registers. For k below SLOTS, the first slots hold what nothing beats.
template <typename Real, int SLOTS>
class ShortList {
  public:
    DEVICE_INLINE explicit ShortList(const search_job &job) {
#pragma unroll
        for (int i = 0; i < SLOTS; i++)
            slots_[i] = {i < SLOTS - job.k ? Real(-INFINITY) : Real(job.squared_limit), INT_MAX};
    }

    DEVICE_INLINE Neighbour<Real> worst() const {
        return slots_[SLOTS - 1];
    }

    DEVICE_INLINE void insert(Neighbour<Real> neighbour) {
        bool beats_this = true;
#pragma unroll
        for (int i = SLOTS - 1; i > 0; i--) {
            const bool beats_previous = neighbour < slots_[i - 1];
            slots_[i].squared = beats_previous ? slots_[i - 1].squared
                                : beats_this   ? neighbour.squared
                                               : slots_[i].squared;
            slots_[i].row = beats_previous ? slots_[i - 1].row
                            : beats_this   ? neighbour.row
                                           : slots_[i].row;
            beats_this = beats_previous;
        }
        if (beats_this)
            slots_[0] = neighbour;
    }

    // By the whole warp, with -1 for a lane that has no query. The lists pass through shared
    // memory, so that neighbouring lanes write neighbouring elements.
    DEVICE_INLINE void store(const search_job &job, int query, Handover<Real> &handover) const {
#pragma unroll
        for (int first = 0; first < SLOTS; first += HANDED) {
            __syncwarp();
#pragma unroll
            for (int i = 0; i < HANDED; i++)
                handover[own_lane()][i] = slots_[first + i];
            __syncwarp();
            const int column = first + own_lane() % HANDED - (SLOTS - int(job.k));
#pragma unroll 1
            for (int lane = own_lane() / HANDED; lane < WARP; lane += WARP / HANDED) {
                const auto row = int(__shfl_sync(ALL_LANES, query, lane));
                if (row >= 0 && column >= 0)
                    store_neighbour(job, row * job.k + column, handover[lane][own_lane() % HANDED]);
            }
        }
        __syncwarp();
    }

    // Whether a neighbour is missing with no limit, or is too near to square and is not `own_row`.
    DEVICE_INLINE bool may_be_out_of_range(int own_row) const {
        bool doubt = worst().row == INT_MAX && worst().squared == Scales<Real>::GREATEST;
#pragma unroll
        for (const Neighbour<Real> &slot : slots_)
            doubt |= int(slot.squared <= Scales<Real>::LEAST_NORMAL) & int(slot.row != own_row) &
                     int(slot.row != INT_MAX);
        return doubt;
    }

  private:
    Neighbour<Real> slots_[SLOTS];
};

// Which pixels a padded face's border holds, and the other way round. A step in rows or in columns
// goes one band of faces south, and half a face west or east.
#pragma once

#include "common/launch.cuh"

// Rows and columns count from the unpadded face's first.
struct Spot {
    int face;
    int row;
    int column;
};

class Borders {
  public:
    // On its face and the eight around it, and twice in each of two missing corners.
    static constexpr int MOST_COPIES = 13;

    DEVICE_INLINE Borders(int nside, int width) : n_(nside), width_(width) {}

    // Gives the pixel at a spot of the border, or the two whose halves it holds.
    template <typename Visit>
    DEVICE_INLINE void for_each_origin(Spot at, Visit visit) const {
        const int down = side_of(at.row);
        const int right = side_of(at.column);
        if (!is_missing(at.face, down, right))
            return visit(cross(at, down, right), false);
        const int lead = down * (at.row - at.column);
        const int moved = from_edge(max(abs(lead) - 1, 0), down);
        if (lead >= 0)
            visit(cross({at.face, at.row, moved}, down, 0), lead == 0);
        if (lead <= 0)
            visit(cross({at.face, moved, at.column}, 0, down), lead == 0);
    }

    // Gives every spot that holds a pixel near an edge, its own too, and whether it holds only
    // half. More than two come in the order of memory.
    template <typename Visit>
    DEVICE_INLINE void for_each_copy(Spot pixel, Visit visit) const {
        const int near[] = {is_near(pixel.row, -1), is_near(pixel.row, 1),
                            is_near(pixel.column, -1), is_near(pixel.column, 1)};
        if (near[0] + near[1] + near[2] + near[3] == 1) {
            visit(pixel, false);
            return visit(cross(pixel, near[1] - near[0], near[3] - near[2]), false);
        }
        // A key has the face, the row and the column, and then whether it is a half.
        int64_t keys[1 + MOST_COPIES];
        keys[0] = -1; // which ends an insertion
        int count = 0;
        for_each_copy_unsorted(pixel, [&](Spot at, bool halved) {
            const int64_t key = int64_t(at.face) << 32 | uint32_t(at.row + width_) << 16 |
                                uint32_t(at.column + width_) << 1 | uint32_t(halved);
            int place = ++count;
#pragma unroll 1
            for (; keys[place - 1] > key; place--)
                keys[place] = keys[place - 1];
            keys[place] = key;
        });
#pragma unroll 1
        for (int i = 1; i <= count; i++)
            visit(Spot{int(keys[i] >> 32), int(keys[i] >> 16 & 0xFFFF) - width_,
                       int(keys[i] >> 1 & 0x7FFF) - width_},
                  bool(keys[i] & 1));
    }

  private:
    // -1, 0 or 1.
    DEVICE_INLINE int side_of(int coordinate) const {
        return int(coordinate >= n_) - int(coordinate < 0);
    }

    DEVICE_INLINE bool is_near(int coordinate, int side) const {
        return side == 0 || from_edge(coordinate, side) < width_;
    }

    // A spot as the face beyond that side counts it. It serves both ways.
    DEVICE_INLINE Spot cross(Spot at, int down, int right) const {
        const int band = (at.face >> 2) + down + right;
        if (band >= 0 && band <= 2) {
            const int halves = 2 * at.face + int(at.face >> 2 != 1) + right - down + 8;
            return {4 * band + (halves >> 1 & 3), at.row - down * n_, at.column - right * n_};
        }
        const int row = reflected(at.row, down);
        const int column = reflected(at.column, right);
        const int polar = at.face & ~3;
        return down && right ? Spot{polar + ((at.face + 2) & 3), row, column}
                             : Spot{polar + ((at.face + right - down) & 3), column, row};
    }

    template <typename Visit>
    DEVICE_INLINE void for_each_copy_unsorted(Spot pixel, Visit visit) const {
#pragma unroll
        for (int down = -1; down <= 1; down++)
#pragma unroll
            for (int right = -1; right <= 1; right++)
                if (is_near(pixel.row, down) && is_near(pixel.column, right) &&
                    !is_missing(pixel.face, down, right))
                    visit(cross(pixel, down, right), false);
        const int to_equator = 1 - (pixel.face >> 2);
        if (to_equator == 0)
            return;
#pragma unroll
        for (int by_rows = 0; by_rows < 2; by_rows++) {
            const int depth = from_edge(by_rows ? pixel.row : pixel.column, to_equator);
            const int along = from_edge(by_rows ? pixel.column : pixel.row, -to_equator);
            if (depth >= width_ || along > max(depth - 1, 0))
                continue;
            const Spot beside = cross(pixel, by_rows * to_equator, (1 - by_rows) * to_equator);
            const auto in_corner = [&](int nearer) {
                return by_rows
                           ? Spot{beside.face, beside.row, beside.row + to_equator * nearer}
                           : Spot{beside.face, beside.column + to_equator * nearer, beside.column};
            };
            if (along < depth)
                visit(in_corner(along + 1), false);
            if (along == 0)
                visit(in_corner(0), true);
        }
    }

    // Only three faces meet at the northern and southern corners of one on the equator.
    DEVICE_INLINE static bool is_missing(int face, int down, int right) {
        return face >> 2 == 1 && down == right && down != 0;
    }

    // Between a coordinate and its distance from that side, either way.
    DEVICE_INLINE int from_edge(int coordinate, int side) const {
        return side < 0 ? coordinate : n_ - 1 - coordinate;
    }

    DEVICE_INLINE int reflected(int coordinate, int side) const {
        return side < 0 ? ~coordinate : side > 0 ? 2 * n_ - 1 - coordinate : coordinate;
    }

    int n_;
    int width_;
};

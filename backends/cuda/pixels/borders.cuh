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
    DEVICE_INLINE Borders(int nside, int width) : n_(nside), width_(width) {}

    // -1, 0 or 1.
    DEVICE_INLINE int side_of(int coordinate) const {
        return int(coordinate >= n_) - int(coordinate < 0);
    }

    // The pixel at a spot of the border. Gives true if it is a mean, with `second`.
    DEVICE_INLINE bool find_origins(Spot at, Spot &first, Spot &second) const {
        const int down = side_of(at.row);
        const int right = side_of(at.column);
        if (!is_missing(at.face, down, right)) {
            first = second = cross(at, down, right);
            return false;
        }
        const int lead = down * (at.row - at.column);
        const int moved = from_edge(max(abs(lead) - 1, 0), down);
        second = cross({at.face, moved, at.column}, 0, down);
        first = lead >= 0 ? cross({at.face, at.row, moved}, down, 0) : second;
        return lead == 0;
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

    // Gives every spot that holds the pixel, its own too, and whether it holds only half.
    template <typename Visit>
    DEVICE_INLINE void for_each_copy(Spot pixel, Visit visit) const {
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
                return by_rows ? Spot{beside.face, beside.row, beside.row + to_equator * nearer}
                               : Spot{beside.face, beside.column + to_equator * nearer, beside.column};
            };
            if (along < depth)
                visit(in_corner(along + 1), false);
            if (along == 0)
                visit(in_corner(0), true);
        }
    }

  private:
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

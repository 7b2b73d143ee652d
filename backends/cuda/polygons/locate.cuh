// Where a point is against some rings, by the edges that a ray to its right crosses.
#pragma once

#include "plane.cuh"

// `Wide` holds both the point and the vertices, so float32 needs little float64 arithmetic.
template <typename Real, typename Wide>
class Locator {
  public:
    DEVICE_INLINE Locator(const outlines &all, Vertex<Wide> point, double grow)
        : all_(all), point_(point), grow_(grow) {}

    // On the boundary or, with growth, near it. `inside` then means nothing.
    DEVICE_INLINE bool touches() const { return touches_; }
    DEVICE_INLINE bool inside() const { return inside_; }

    DEVICE_INLINE void walk_ring(int first, int end) {
        const auto *vertices = static_cast<const Vertex<Real> *>(all_.lists.vertices);
        if (first == end)
            return;
        if (end - first <= SHORT_RING)
            return walk_short_ring(vertices + first, end - first);
        Vertex<Real> from = vertices[end - 1];
        for (int next = first; next < end && !touches_; next++) {
            const Vertex<Real> to = vertices[next];
            meet_edge(from, to);
            from = to;
            while (end - next > 1 << CHAIN_BITS && next % (1 << CHAIN_BITS) == 0 &&
                   all_.chains[0]) {
                const int length = skip_chain(vertices, next, end - 1 - next);
                if (length == 0)
                    break;
                next += length;
                from = vertices[next];
            }
        }
    }

  private:
    static constexpr int SHORT_RING = 32;

    // At almost every edge, some lane is near it. So the near edges wait for a second loop, where
    // each lane has only one or two.
    DEVICE_INLINE void walk_short_ring(const Vertex<Real> *ring, int count) {
        uint32_t near_edges = 0;
        Vertex<Real> from = ring[count - 1];
#pragma unroll 4
        for (int edge = 0; edge < count; edge++) {
            const Vertex<Real> to = ring[edge];
            const Rectangle<Real> box = box_of(from, to);
            if (is_near(box))
                near_edges |= 1U << edge;
            else
                pass(box, from, to);
            from = to;
        }
        for (; near_edges; near_edges &= near_edges - 1) {
            const int edge = __ffs(int(near_edges)) - 1;
            meet_edge(ring[(edge > 0 ? edge : count) - 1], ring[edge]);
        }
    }

    static DEVICE_INLINE Rectangle<Real> box_of(Vertex<Real> from, Vertex<Real> to) {
        return Rectangle<Real>::around(from).with(Rectangle<Real>::around(to));
    }

    DEVICE_INLINE bool is_near(const Rectangle<Real> &box) const {
        return grow_ > 0 ? box.grown(grow_).holds(point_) : box.holds(point_);
    }

    // For a path whose box does not hold the point, the ends are all that matter.
    DEVICE_INLINE void pass(const Rectangle<Real> &box, Vertex<Real> from, Vertex<Real> to) {
        inside_ ^= int(point_.x < box.low.x) & int(straddles(from, to));
    }

    DEVICE_INLINE bool straddles(Vertex<Real> from, Vertex<Real> to) const {
        return (from.y > point_.y) != (to.y > point_.y);
    }

    // Passes the longest chain from `at` that is clear of the point, and gives its length, or 0.
    DEVICE_INLINE int skip_chain(const Vertex<Real> *vertices, int at, int edges_left) {
        for (int level = CHAIN_LEVELS - 1; level >= 0; level--) {
            const int bits = CHAIN_BITS * (level + 1);
            if (at >> bits << bits != at || edges_left >> bits == 0)
                continue;
            const auto box = static_cast<const Rectangle<Real> *>(all_.chains[level])[at >> bits];
            if (is_near(box))
                continue;
            pass(box, vertices[at], vertices[at + (1 << bits)]);
            return 1 << bits;
        }
        return 0;
    }

    DEVICE_INLINE void meet_edge(Vertex<Real> from, Vertex<Real> to) {
        const Rectangle<Real> box = box_of(from, to);
        if (box.holds(point_)) {
            const int turn = side(widen(from), widen(to), widen(point_));
            touches_ |= turn == 0;
            inside_ ^= straddles(from, to) && (turn > 0) == (to.y > from.y);
        } else {
            pass(box, from, to);
        }
        if (grow_ > 0 && box.grown(grow_).holds(point_))
            touches_ |= is_within_growth(widen(from), widen(to));
    }

    // A power of two that keeps the squares of such a size in range.
    static DEVICE_INLINE double scale_for(double size) {
        if (size <= 0x1p100 && (size >= 0x1p-100 || size == 0))
            return 1;
        const int exponent = (__double2hiint(size) >> 20) - 1023;
        return __longlong_as_double(int64_t(1023 - min(max(exponent, -1000), 1000)) << 52);
    }

    DEVICE_INLINE bool is_within_growth(Point a, Point b) const {
        const Point edge = b - a;
        const Point direction = edge * scale_for(fmax(fabs(edge.x), fabs(edge.y)));
        const Point offset = widen(point_) - a;
        const double scale = scale_for(grow_);
        const double along = dot(offset, direction);
        double squared = 0;
        if (along <= 0 || along >= dot(edge, direction)) {
            const Point from_end = (along <= 0 ? offset : widen(point_) - b) * scale;
            squared = dot(from_end, from_end);
        } else {
            const double across = __dmul_rn(cross(direction, offset), scale);
            squared = __ddiv_rn(__dmul_rn(across, across), dot(direction, direction));
        }
        return sqrt(squared) < __dmul_rn(grow_, scale);
    }

    const outlines &all_;
    Vertex<Wide> point_;
    double grow_;
    bool touches_ = false;
    bool inside_ = false;
};

struct RingRange {
    int64_t first;
    int64_t end;
};

DEVICE_INLINE RingRange rings_of(const spi_polygons &lists, int64_t polygon) {
    const int64_t *offsets = lists.polygon_offsets;
    return offsets ? RingRange{offsets[polygon], offsets[polygon + 1]}
                   : RingRange{polygon, polygon + 1};
}

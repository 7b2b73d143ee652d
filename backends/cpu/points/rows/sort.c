/* Rankings are dealt into about twice as many buckets, which leaves little for an insertion sort.
 */
#include "sort.h"

enum { FEW = 20, MOST_BUCKET_BITS = 10 };

/* The two may be one array. */
static void insert_all(const ranking *from, ranking *to, int64_t count) {
    for (int64_t next = 0; next < count; next++) {
        const ranking rank = from[next];
        int64_t at = next;
        for (; at > 0 && to[at - 1] > rank; at--)
            to[at] = to[at - 1];
        to[at] = rank;
    }
}

/* Buckets of equal width, in the squared distance or else in the integer. Neighbours spread evenly
 * over the first, and the second always makes progress. */
typedef struct dealer {
    ranking least;
    int shift;
    real per_squared; /* 0 to deal by the integer */
    int buckets;
} dealer;

static dealer dealer_for(const ranking *ranks, int64_t count, bool by_distance) {
    ranking least = ranks[0];
    ranking greatest = ranks[0];
    for (int64_t i = 1; i < count; i++) {
        least = ranks[i] < least ? ranks[i] : least;
        greatest = ranks[i] > greatest ? ranks[i] : greatest;
    }
    const int wanted_bits = bit_width((uint64_t)count) + 1;
    const int bits = wanted_bits < MOST_BUCKET_BITS ? wanted_bits : MOST_BUCKET_BITS;
    if (by_distance) {
        const real per_squared =
            (real)((1 << bits) - 1) / (ranking_squared(greatest) - ranking_squared(least));
        if (per_squared <= REAL_MAX)
            return (dealer){least, 0, per_squared, 1 << bits};
    }
    const ranking span = greatest - least;
    const uint64_t high = (uint64_t)(span >> REAL_BITS);
    const int width = high ? REAL_BITS + bit_width(high) : bit_width((uint64_t)span);
    const int shift = width > bits ? width - bits : 0;
    return (dealer){least, shift, 0, (int)(span >> shift) + 1};
}

static inline int bucket_of(const dealer *deal, ranking rank) {
    if (deal->per_squared > 0)
        return (int)((ranking_squared(rank) - ranking_squared(deal->least)) * deal->per_squared);
    return (int)((rank - deal->least) >> deal->shift);
}

/* NOLINTNEXTLINE(misc-no-recursion): each level settles at least six bits */
void TYPED(sort_rankings)(ranking *ranks, ranking *spare, int64_t count, bool by_distance) {
    if (count <= FEW) {
        insert_all(ranks, ranks, count);
        return;
    }
    const dealer deal = dealer_for(ranks, count, by_distance);
    uint32_t places[1 << MOST_BUCKET_BITS];
    memset(places, 0, (size_t)deal.buckets * sizeof *places);
    bool crowded = false;
    for (int64_t i = 0; i < count; i++)
        crowded |= ++places[bucket_of(&deal, ranks[i])] > FEW;
    uint32_t start = 0;
    for (int bucket = 0; bucket < deal.buckets; bucket++) {
        const uint32_t size = places[bucket];
        places[bucket] = start;
        start += size;
    }
    for (int64_t i = 0; i < count; i++)
        spare[places[bucket_of(&deal, ranks[i])]++] = ranks[i];
    start = 0;
    for (int bucket = 0; crowded && bucket < deal.buckets; start = places[bucket++])
        if (places[bucket] - start > FEW)
            TYPED(sort_rankings)(spare + start, ranks + start, places[bucket] - start, false);
    insert_all(spare, ranks, count);
}

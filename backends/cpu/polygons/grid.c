#include "grid.h"

#include "locate.h"

#include <float.h>
#include <string.h>

enum { MOST_ENTRIES = 4, BUCKETS_EACH = 4, NO_EXPONENT = -1, CELL_BITS = 60, LOOKAHEAD = 16 };

/* What the build knows of a polygon. */
typedef struct draft {
    bounds grown;
    int32_t exponent; /* of the smallest cells that suit it, less LEAST_EXPONENT */
    int32_t bucket_count;
    uint32_t buckets[MOST_ENTRIES];
} draft;

/* Gives the offset of the next part. */
static int64_t take(int64_t *used, int64_t count, size_t size) {
    const int64_t offset = *used;
    *used += (count * (int64_t)size + 63) & -64;
    return offset;
}

typedef struct layout {
    int64_t records, levels, entries, starts, level_count, bytes;
} layout;

static layout layout_of(const spi_polygons *polygons) {
    const int64_t count = polygons->count;
    layout parts = {0};
    (void)take(&parts.bytes, runs_bytes(polygons), 1);
    parts.records = take(&parts.bytes, count, sizeof(record));
    parts.levels = take(&parts.bytes, count < EXPONENTS ? count : EXPONENTS, sizeof(level));
    parts.entries = take(&parts.bytes, MOST_ENTRIES * count, sizeof(entry));
    parts.starts = take(&parts.bytes, BUCKETS_EACH * count + 1, sizeof(uint32_t));
    parts.level_count = take(&parts.bytes, 1, sizeof(int32_t));
    return parts;
}

int64_t polygons_structure_bytes(const spi_polygons *polygons) {
    return layout_of(polygons).bytes;
}

int64_t grid_workspace_bytes(const spi_polygons *polygons) {
    return polygons->count * (int64_t)sizeof(draft);
}

grid grid_in(const spi_polygons *polygons, const void *structure) {
    const layout at = layout_of(polygons);
    char *block = (char *)structure;
    return (grid){runs_in(polygons, block),        (record *)(block + at.records),
                  (level *)(block + at.levels),    (entry *)(block + at.entries),
                  (uint32_t *)(block + at.starts), (int32_t *)(block + at.level_count)};
}

/* Moves one side of `inner` so that no edge in `around` is strictly inside it, giving up the least
 * share of its room. False if that leaves none around the centre. */
static bool cut_back(bounds *inner, const bounds *around, spot centre) {
    for (int axis = 0; axis < AXES; axis++)
        if (around->low[axis] >= inner->high[axis] || around->high[axis] <= inner->low[axis])
            return true;
    double most_kept = 0;
    double *side = NULL;
    double moved = 0;
    for (int i = 0; i < 2 * AXES; i++) {
        const int axis = i / 2;
        double *own = i % 2 ? &inner->high[axis] : &inner->low[axis];
        const double limit = i % 2 ? around->low[axis] : around->high[axis];
        const double kept = (limit - centre.at[axis]) / (*own - centre.at[axis]);
        if (kept > most_kept) {
            most_kept = kept;
            side = own;
            moved = limit;
        }
    }
    if (side)
        *side = moved;
    return side;
}

/* An open box that holds an inside point and no edge. */
static bounds inner_box(const outline_runs *runs, const record *of, bounds inner) {
    const spot centre = {
        {inner.low[X] / 2 + inner.high[X] / 2, inner.low[Y] / 2 + inner.high[Y] / 2}};
    if (locate_in_rings(runs, centre, 0, of->first_ring, of->end_ring) != ODD)
        return NO_BOUNDS;
    for (int64_t ring = of->first_ring; ring < of->end_ring; ring++) {
        const int64_t end = runs->ring_offsets[ring + 1];
        for (int64_t from = end - 1, to = runs->ring_offsets[ring]; to < end; from = to++) {
            bounds around = bounds_of_rows(&runs->vertices, from, from + 1);
            bounds_add(&around, spot_of(&runs->vertices, to));
            if (!cut_back(&inner, &around, centre))
                return NO_BOUNDS;
        }
    }
    return inner;
}

static double scale_of(int exponent) {
    return ldexp(1, -(exponent + LEAST_EXPONENT));
}

/* Cells are wider than the box, and not so small that their numbers overflow. */
static int32_t exponent_for(const bounds *box) {
    double width = ldexp(1, LEAST_EXPONENT);
    for (int axis = 0; axis < AXES; axis++)
        width = larger(width, larger(box->high[axis] - box->low[axis],
                                     ldexp(fabs(box->low[axis]), -CELL_BITS)));
    return ilogb(smaller(width, DBL_MAX)) + 1 - LEAST_EXPONENT;
}

static void describe(const grid *hashed, const spi_polygons *polygons, int64_t polygon,
                     draft *own) {
    record *made = &hashed->records[polygon];
    made->first_ring = (int32_t)rings_before(polygons, polygon);
    made->end_ring = (int32_t)rings_before(polygons, polygon + 1);
    made->first_vertex = (int32_t)polygons->ring_offsets[made->first_ring];
    made->end_vertex = (int32_t)polygons->ring_offsets[made->end_ring];
    *own = (draft){.exponent = NO_EXPONENT};
    if (made->first_vertex == made->end_vertex)
        return;
    const bounds around =
        bounds_of_rows(&hashed->runs.vertices, made->first_vertex, made->end_vertex);
    const bounds inner = inner_box(&hashed->runs, made, around);
    made->inner = sides_of(&inner);
    const double reach = polygons->grow ? polygons->grow[polygon] : 0;
    for (int axis = 0; axis < AXES; axis++) {
        own->grown.low[axis] = larger(around.low[axis] - reach, -DBL_MAX);
        own->grown.high[axis] = smaller(around.high[axis] + reach, DBL_MAX);
    }
    own->exponent = exponent_for(&own->grown);
}

/* Each level takes two sizes, since every point must visit every level. Gives the buckets. */
static uint32_t plan_levels(const grid *hashed, const draft *drafts, int64_t count, int *level_of) {
    uint32_t members[EXPONENTS] = {0};
    for (int64_t polygon = 0; polygon < count; polygon++)
        if (drafts[polygon].exponent != NO_EXPONENT)
            members[drafts[polygon].exponent]++;
    uint32_t buckets = 0;
    *hashed->level_count = 0;
    for (int exponent = EXPONENTS - 1; exponent > 0; exponent--) {
        if (members[exponent] == 0)
            continue;
        const uint32_t own = BUCKETS_EACH * (members[exponent] + members[exponent - 1]);
        level_of[exponent] = level_of[exponent - 1] = *hashed->level_count;
        hashed->levels[(*hashed->level_count)++] = (level){scale_of(exponent--), buckets, own};
        buckets += own;
    }
    return buckets;
}

/* Two of its cells may share a bucket, where it must be listed once. */
static void find_buckets(draft *own, const level *in) {
    const bounds *box = &own->grown;
    for (int corner = 0; corner < MOST_ENTRIES; corner++) {
        const uint32_t bucket =
            bucket_of(in, cell_along(corner & 1 ? box->high[X] : box->low[X], in->scale),
                      cell_along(corner & 2 ? box->high[Y] : box->low[Y], in->scale));
        bool seen = false;
        for (int i = 0; i < own->bucket_count; i++)
            seen |= own->buckets[i] == bucket;
        if (!seen)
            own->buckets[own->bucket_count++] = bucket;
    }
}

static void fill_buckets(const grid *hashed, const draft *drafts, int64_t count, uint32_t buckets) {
    uint32_t *starts = hashed->starts;
    memset(starts, 0, ((size_t)buckets + 1) * sizeof *starts);
    for (int64_t polygon = 0; polygon < count; polygon++)
        for (int i = 0; i < drafts[polygon].bucket_count; i++)
            starts[drafts[polygon].buckets[i]]++;
    for (uint32_t bucket = 0; bucket < buckets; bucket++)
        starts[bucket + 1] += starts[bucket];
    /* From the back, which leaves each bucket's start where its end was. */
    for (int64_t polygon = count - 1; polygon >= 0; polygon--) {
        const draft *own = &drafts[polygon];
        for (int i = 0; polygon >= LOOKAHEAD && i < MOST_ENTRIES; i++)
            __builtin_prefetch(&starts[own[-LOOKAHEAD].buckets[i]], 1);
        for (int i = 0; i < own->bucket_count; i++)
            hashed->entries[--starts[own->buckets[i]]] =
                (entry){sides_of(&own->grown), (int32_t)polygon};
    }
}

geodet_status polygons_build(const spi_polygons *polygons, void *structure, bool *crowded,
                             const spi_call *call) {
    const grid hashed = grid_in(polygons, structure);
    const int64_t count = polygons->count;
    draft *drafts = call->workspace;
    runs_build(&hashed.runs);
#pragma omp parallel for schedule(guided) num_threads(team_for(polygons->vertex_count))
    for (int64_t polygon = 0; polygon < count; polygon++)
        describe(&hashed, polygons, polygon, &drafts[polygon]);
    int level_of[EXPONENTS];
    const uint32_t buckets = plan_levels(&hashed, drafts, count, level_of);
#pragma omp parallel for num_threads(team_for(polygons->vertex_count))
    for (int64_t polygon = 0; polygon < count; polygon++)
        if (drafts[polygon].exponent != NO_EXPONENT)
            find_buckets(&drafts[polygon], &hashed.levels[level_of[drafts[polygon].exponent]]);
    fill_buckets(&hashed, drafts, count, buckets);
    for (uint32_t bucket = 0; bucket < buckets; bucket++)
        *crowded |= hashed.starts[bucket + 1] - hashed.starts[bucket] > SPI_FULL_BUCKET;
    return GEODET_OK;
}

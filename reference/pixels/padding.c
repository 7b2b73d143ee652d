/* HEALPix's faces with borders. A face's rows run from its north-eastern edge to its south-western
 * one, and its columns from the north-western edge to the south-eastern. */
#include "elements.h"
#include "spi_pixels.h"

#include <stdlib.h>

typedef struct cell {
    int64_t face, row, column;
} cell;

/* The face beyond an edge or a corner: its band from the north, how many places further east it is
 * in that band, and the quarter turns that bring it alongside. */
typedef struct neighbour {
    int band, east, turns;
} neighbour;

enum { NO_FACE = -1 };

/* By the face's own band, and then as they lie around it. */
static const neighbour neighbours[3][3][3] = {
    {{{0, 2, 2}, {0, 1, 1}, {0, 1, 0}},
     {{0, 3, 3}, {0, 0, 0}, {1, 1, 0}},
     {{0, 3, 0}, {1, 0, 0}, {2, 0, 0}}},
    {{{NO_FACE, 0, 0}, {0, 0, 0}, {1, 1, 0}},
     {{0, 3, 0}, {1, 0, 0}, {2, 0, 0}},
     {{1, 3, 0}, {2, 3, 0}, {NO_FACE, 0, 0}}},
    {{{0, 0, 0}, {1, 1, 0}, {2, 1, 0}},
     {{1, 0, 0}, {2, 0, 0}, {2, 1, 3}},
     {{2, 3, 0}, {2, 3, 1}, {2, 2, 2}}},
};

static neighbour neighbour_at(int64_t n, cell at) {
    return neighbours[at.face / 4][(at.row + n) / n][(at.column + n) / n];
}

/* From a place on a face or around it, to the pixel that is there. */
static cell pixel_at(int64_t n, cell at) {
    const neighbour other = neighbour_at(n, at);
    cell found = {4 * (int64_t)other.band + (at.face + other.east) % 4, (at.row + n) % n,
                  (at.column + n) % n};
    for (int turn = 0; turn < other.turns; turn++)
        found = (cell){found.face, found.column, n - 1 - found.row};
    return found;
}

/* The one or two pixels whose mean a place holds. */
static int find_sources(int64_t n, cell at, cell *sources) {
    if (neighbour_at(n, at).band != NO_FACE) {
        sources[0] = pixel_at(n, at);
        return 1;
    }
    const int64_t edge = at.row < 0 ? 0 : n - 1;
    const int64_t inward = at.row < 0 ? 1 : -1;
    const int64_t excess = llabs(at.row - edge) - llabs(at.column - edge);
    const int64_t moved = edge + inward * (excess ? llabs(excess) - 1 : 0);
    int count = 0;
    if (excess >= 0)
        sources[count++] = pixel_at(n, (cell){at.face, at.row, moved});
    if (excess <= 0)
        sources[count++] = pixel_at(n, (cell){at.face, moved, at.column});
    return count;
}

/* One element of each of a sphere's pixels. */
typedef struct layer {
    int64_t sphere, channel, element;
} layer;

static int64_t index_of(const spi_padding *job, layer in, cell at, int64_t width) {
    const int64_t side = job->nside + 2 * width;
    const int64_t plane = (in.sphere * 12 + at.face) * job->channels + in.channel;
    return ((plane * side + at.row + width) * side + at.column + width) * job->depth + in.element;
}

/* The places of the padded faces, in the order of memory. */
static cell place_number(const spi_padding *job, int64_t number) {
    const int64_t side = job->nside + 2 * job->width;
    return (cell){number / side / side, number / side % side - job->width,
                  number % side - job->width};
}

static int64_t place_count(const spi_padding *job) {
    return 12 * (job->nside + 2 * job->width) * (job->nside + 2 * job->width);
}

static double share_of(const spi_padding *job, int64_t index, int sharers) {
    return working(job->dtype, element_real(job->input, job->dtype, index) / sharers);
}

static void pad_layer(const spi_padding *job, layer in) {
    for (int64_t number = 0; number < place_count(job); number++) {
        const cell at = place_number(job, number);
        const int64_t to = index_of(job, in, at, job->width);
        cell sources[2] = {{0}};
        if (find_sources(job->nside, at, sources) == 1)
            element_copy(job->output, to, job->input, index_of(job, in, sources[0], 0), job->dtype);
        else
            element_set_real(
                job->output, job->dtype, to,
                working(job->dtype, share_of(job, index_of(job, in, sources[0], 0), 2) +
                                        share_of(job, index_of(job, in, sources[1], 0), 2)));
    }
}

typedef struct total {
    double sum;
    int terms;
} total;

static void unpad_layer(const spi_padding *job, layer in, total *totals) {
    const int64_t n = job->nside;
    memset(totals, 0, (size_t)(12 * n * n) * sizeof *totals);
    for (int64_t number = 0; number < place_count(job); number++) {
        const cell at = place_number(job, number);
        const int64_t from = index_of(job, in, at, job->width);
        cell sources[2];
        const int count = find_sources(n, at, sources);
        for (int i = 0; i < count; i++) {
            total *own = &totals[(sources[i].face * n + sources[i].row) * n + sources[i].column];
            const int64_t to = index_of(job, in, sources[i], 0);
            const double term = share_of(job, from, count);
            own->sum = own->terms ? working(job->dtype, own->sum + term) : term;
            if (++own->terms == 1)
                element_copy(job->output, to, job->input, from, job->dtype);
            else
                element_set_real(job->output, job->dtype, to, own->sum);
        }
    }
}

geodet_status pixels_pad(const spi_padding *job, const spi_call *call) {
    total *totals =
        job->gradient ? calloc((size_t)(12 * job->nside * job->nside), sizeof *totals) : NULL;
    if (job->gradient && !totals)
        return SPI_FAIL(call->error, GEODET_ERROR_MEMORY, "the host has no memory for the sums");
    for (layer in = {0}; in.sphere < job->spheres; in.sphere++) {
        for (in.channel = 0; in.channel < job->channels; in.channel++) {
            for (in.element = 0; in.element < job->depth; in.element++) {
                if (totals)
                    unpad_layer(job, in, totals);
                else
                    pad_layer(job, in);
            }
        }
    }
    free(totals);
    return GEODET_OK;
}

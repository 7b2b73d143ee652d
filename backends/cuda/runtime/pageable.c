/* The array moves in pieces, through the two halves of a pinned buffer in turn: the bus works on
 * one half while host threads work on the other. */
#include "pageable.h"

#include "helpers.h"
#include "pinned.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#ifndef MADV_POPULATE_WRITE
#define MADV_POPULATE_WRITE 23 /* Linux 5.14 has it, whatever the headers say */
#endif

enum {
    LEAST_BYTES = 8 << 20,
    BYTES_PER_THREAD = 2 << 20, /* which take longer than its start */
    HALF_BYTES = PINNED_BUFFER_BYTES / 2,
    FEWEST_PIECES = 4, /* since the first or the last overlaps nothing */
    SLICE_BYTES = 256 << 10,
    HUGE_PAGE_BYTES = 2 << 20,
};

typedef struct transfer {
    char *destination;
    const char *source;
    size_t bytes;
} transfer;

typedef struct pipeline {
    transfer whole;
    size_t piece_bytes;
    char *pinned;
    cudaStream_t stream;
    helpers team;
} pipeline;

static size_t smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

static int64_t parts_in(size_t bytes, size_t part_bytes) {
    return (int64_t)((bytes + part_bytes - 1) / part_bytes);
}

static transfer part_of(const transfer *whole, int64_t index, size_t part_bytes) {
    const size_t start = (size_t)index * part_bytes;
    return (transfer){whole->destination + start, whole->source + start,
                      smaller(part_bytes, whole->bytes - start)};
}

static void copy_slice(const void *piece, int64_t index) {
    const transfer slice = part_of(piece, index, SLICE_BYTES);
    memcpy(slice.destination, slice.source, slice.bytes);
}

static void copy_on_host(pipeline *line, transfer piece) {
    helpers_run(&line->team, copy_slice, &piece, parts_in(piece.bytes, SLICE_BYTES));
}

static cudaError_t queue_on_bus(const pipeline *line, transfer piece) {
    return cudaMemcpyAsync(piece.destination, piece.source, piece.bytes, cudaMemcpyDefault,
                           line->stream);
}

static char *half_for(const pipeline *line, int64_t piece) {
    return line->pinned + piece % 2 * HALF_BYTES;
}

static transfer into_pinned(const pipeline *line, int64_t piece) {
    transfer part = part_of(&line->whole, piece, line->piece_bytes);
    part.destination = half_for(line, piece);
    return part;
}

static transfer out_of_pinned(const pipeline *line, int64_t piece) {
    transfer part = part_of(&line->whole, piece, line->piece_bytes);
    part.source = half_for(line, piece);
    return part;
}

static cudaError_t upload(pipeline *line) {
    /* The stream's work may still write the source. */
    RETURN_IF_FAILED(cudaStreamSynchronize(line->stream));
    const int64_t pieces = parts_in(line->whole.bytes, line->piece_bytes);
    copy_on_host(line, into_pinned(line, 0));
    for (int64_t piece = 0; piece < pieces; piece++) {
        RETURN_IF_FAILED(queue_on_bus(line, out_of_pinned(line, piece)));
        if (piece + 1 < pieces)
            copy_on_host(line, into_pinned(line, piece + 1));
        RETURN_IF_FAILED(cudaStreamSynchronize(line->stream));
    }
    return cudaSuccess;
}

static size_t lead_of(const transfer *whole) {
    return (uintptr_t)whole->destination % HUGE_PAGE_BYTES;
}

/* One huge page's worth of the destination. It changes no byte. Where the kernel is too old for
 * this, the copy takes the faults. */
static void fault_in(const void *shared, int64_t index) {
    const transfer *whole = shared;
    const size_t end = (size_t)(index + 1) * HUGE_PAGE_BYTES - lead_of(whole);
    char *first = whole->destination + (index ? end - HUGE_PAGE_BYTES : 0);
    first -= (uintptr_t)first % (uintptr_t)sysconf(_SC_PAGESIZE);
    const char *last = whole->destination + smaller(end, whole->bytes);
    (void)madvise(first, (size_t)(last - first), MADV_POPULATE_WRITE);
}

static cudaError_t download(pipeline *line) {
    const transfer *whole = &line->whole;
    RETURN_IF_FAILED(queue_on_bus(line, into_pinned(line, 0)));
    /* A new array's page faults cost more than the copy, and the kernels are still running. */
    helpers_run(&line->team, fault_in, whole,
                parts_in(lead_of(whole) + whole->bytes, HUGE_PAGE_BYTES));
    const int64_t pieces = parts_in(whole->bytes, line->piece_bytes);
    for (int64_t piece = 0; piece < pieces; piece++) {
        RETURN_IF_FAILED(cudaStreamSynchronize(line->stream));
        if (piece + 1 < pieces)
            RETURN_IF_FAILED(queue_on_bus(line, into_pinned(line, piece + 1)));
        copy_on_host(line, out_of_pinned(line, piece));
    }
    return cudaSuccess;
}

bool pageable_copy(void *destination, const void *source, size_t bytes, cudaStream_t stream,
                   cudaError_t *result) {
    if (bytes < LEAST_BYTES)
        return false;
    const int32_t to = cuda_pointer_device(destination);
    const int32_t from = cuda_pointer_device(source);
    const bool uploads = from == GEODET_HOST && to >= 0;
    const bool downloads = to == GEODET_HOST && from >= 0;
    const int allowed = host_threads_allowed();
    pinned_buffer *buffer = (uploads || downloads) && allowed > 1 ? pinned_buffer_take() : NULL;
    if (!buffer)
        return false;

    const size_t slices = (size_t)parts_in(bytes / FEWEST_PIECES, SLICE_BYTES);
    pipeline line = {.whole = {destination, source, bytes},
                     .piece_bytes = smaller(slices * SLICE_BYTES, HALF_BYTES),
                     .pinned = buffer->data,
                     .stream = stream};
    helpers_start(&line.team, (int)smaller((size_t)allowed, bytes / BYTES_PER_THREAD));
    *result = uploads ? upload(&line) : download(&line);
    helpers_dismiss(&line.team);
    if (*result != cudaSuccess)
        (void)cudaStreamSynchronize(stream); /* the bus may still be using the buffer */
    pinned_buffer_return(buffer);
    return true;
}

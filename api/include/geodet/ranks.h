/* Reducing tiles across ranks. These are collective calls; comm.h gives their rules.
 *
 * In the exact mode, element by element, the result is ((x0 op x1) op x2) ... in rank order, with
 * the same bits on every back end and transport.
 *
 * - float16 and bfloat16 accumulate in float32 and round once, to nearest even.
 * - A mean divides the accumulated sum by the number of ranks, before that rounding.
 * - Integer sums wrap. An integer mean is the true sum over the ranks, truncated toward 0.
 * - min and max give NaN if any rank has one, and count -0 as below +0.
 * - Every NaN in a result is the quiet one with no sign and no payload. */
#ifndef GEODET_RANKS_H
#define GEODET_RANKS_H

#include <geodet/comm.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A window of a larger matrix. The array has shape [rows, columns], and any real or integer dtype.
 * Nothing between the rows is read or written. */
typedef struct geodet_tile {
    geodet_array array;
    int64_t row_stride; /* in elements; at least `columns` */
} geodet_tile;

typedef enum geodet_mode {
    GEODET_MODE_EXACT = 0,
    /* NCCL's or MPI's own reduction, which may use SHARP, in an order of its choosing. A sum is
     * within ranks * epsilon * sum(|x|), and a mean within that over the ranks. Integers, min, max
     * and NaNs are as in the exact mode. An integer mean takes the exact mode's route, since a
     * transport's sum would wrap. Other transports refuse this mode. */
    GEODET_MODE_FAST = 1
} geodet_mode;

typedef struct geodet_tile_options {
    size_t size;
    geodet_reduction reduction; /* default GEODET_REDUCTION_SUM */
    geodet_mode mode;           /* default GEODET_MODE_EXACT */
    double timeout;             /* seconds; default -1: the communicator's */
    /* The workspace is at most this large, or else the least that works: a few hundred bytes for
     * each rank. Larger tiles go in several rounds. Default 64 MiB. */
    int64_t scratch_bytes;
} geodet_tile_options;

GEODET_API void geodet_tile_options_init(geodet_tile_options *options, size_t size);

/* Reduces tiles[i] of every rank into `out` on rank roots[i], for i below `count`. No rank is a
 * root twice. The tiles share a dtype and a device, and may differ in shape; strides may differ
 * among ranks. On a root, `out` has its tile's shape, and shares no element with any tile,
 * except that it may be that very tile. On other ranks it is never touched, and may be null. */
GEODET_API geodet_status geodet_multi_root_tile_reduce(geodet_context *context, geodet_comm *comm,
                                                       const geodet_tile *tiles,
                                                       const geodet_tile *out, const int32_t *roots,
                                                       int64_t count,
                                                       const geodet_tile_options *options,
                                                       const geodet_call *call);

/* The same for one tile. */
GEODET_API geodet_status geodet_tile_reduce(geodet_context *context, geodet_comm *comm,
                                            const geodet_tile *tile, const geodet_tile *out,
                                            int32_t root, const geodet_tile_options *options,
                                            const geodet_call *call);

/* A reduction whose ranks have agreed once and for all. Agreeing waits for the other ranks, so only
 * a plan runs without synchronising, and only a plan over NCCL can be captured in a CUDA graph. */
typedef struct geodet_tile_plan geodet_tile_plan;

/* Collective. Only the tiles' dtype, device and shapes are used. */
GEODET_API geodet_status geodet_tile_plan_create(geodet_context *context, geodet_comm *comm,
                                                 const geodet_tile *tiles, const int32_t *roots,
                                                 int64_t count, const geodet_tile_options *options,
                                                 const geodet_call *call, geodet_tile_plan **plan);

/* Null is allowed. */
GEODET_API void geodet_tile_plan_destroy(geodet_tile_plan *plan);

GEODET_API geodet_status geodet_tile_plan_workspace_bytes(const geodet_tile_plan *plan,
                                                          int64_t *bytes);

/* Collective, on tiles like the plan's. With no agreement to carry it, a bad argument here is a
 * later failure, and aborts the communicator. Give a report on all ranks or on none. */
GEODET_API geodet_status geodet_tile_plan_run(const geodet_tile_plan *plan,
                                              const geodet_tile *tiles, const geodet_tile *out,
                                              const geodet_call *call);

/* The arithmetic alone, on one rank: reduces `count` tiles of one shape into `out`, in order. `out`
 * may be one of them. It needs no workspace. On cuda, more than 216 tiles that are not evenly
 * spaced take several launches, whose partial results are allocated in stream order. */
GEODET_API geodet_status geodet_tile_combine(geodet_context *context, const geodet_tile *tiles,
                                             int64_t count, const geodet_tile *out,
                                             geodet_reduction reduction, const geodet_call *call);

#ifdef __cplusplus
}
#endif
#endif

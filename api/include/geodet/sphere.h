/* Spherical harmonic transforms and spectra.
 *
 * The conventions are healpy's: orthonormal harmonics with the Condon-Shortley phase, real maps,
 * coefficients for m >= 0 only, lmax and mmax inclusive. On a ring too short for some m, that m is
 * folded, never dropped.
 *
 * A map has shape [..., pixels] and the plan's precision. Coefficients have shape [..., count] or
 * [..., lmax + 1, mmax + 1] and the matching complex dtype. The leading dimensions are a batch, and
 * are the same in every array of a call. With a spin above 0, the last of them has length 2. */
#ifndef GEODET_SPHERE_H
#define GEODET_SPHERE_H

#include <geodet/check.h>
#include <geodet/comm.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Rings of equally spaced pixels, and the order in which a map stores them. Immutable. */
typedef struct geodet_grid geodet_grid;

typedef enum geodet_order {
    GEODET_ORDER_RING = 0,
    GEODET_ORDER_NEST = 1 /* needs a power of two; no back end transforms it directly */
} geodet_order;

/* Any nside from 1 to 2^29. */
GEODET_API geodet_status geodet_grid_create_healpix(int64_t nside, geodet_order order,
                                                    geodet_grid **grid);

/* Plans made from the grid stay valid. Null is allowed. */
GEODET_API void geodet_grid_destroy(geodet_grid *grid);

GEODET_API int64_t geodet_grid_pixels(const geodet_grid *grid);

GEODET_API int64_t geodet_grid_rings(const geodet_grid *grid);

/* The nside of a HEALPix map of so many pixels; an error if there is none. */
GEODET_API geodet_status geodet_healpix_nside(int64_t pixels, int64_t *nside);

typedef enum geodet_layout {
    GEODET_LAYOUT_PACKED = 0, /* (l, m) at m * (2 * lmax + 1 - m) / 2 + l */
    GEODET_LAYOUT_DENSE = 1   /* [l][m]; where m > l it is never read, and is written as 0 */
} geodet_layout;

/* Complex numbers in one set of coefficients; -1 unless 0 <= mmax <= lmax < 2^24. */
GEODET_API int64_t geodet_coefficient_count(int64_t lmax, int64_t mmax, geodet_layout layout);

typedef enum geodet_weights {
    GEODET_WEIGHTS_DEFAULT = 0, /* the grid's own rule: on HEALPix, 4 pi / pixels */
    GEODET_WEIGHTS_RING = 1     /* HEALPix's ring weights, computed and not read from a file */
} geodet_weights;

/* Writes the quadrature weight of one pixel of each ring, north to south, into a float64 host array
 * of shape [rings]. */
GEODET_API geodet_status geodet_grid_weights(const geodet_grid *grid, geodet_weights weights,
                                             const geodet_array *ring_weights);

typedef enum geodet_phase {
    GEODET_PHASE_CONDON_SHORTLEY = 0, /* healpy's */
    GEODET_PHASE_NONE = 1             /* each coefficient is (-1)^m times healpy's */
} geodet_phase;

/* A plan for transforms of one size. Immutable: any threads may run it at once, on any streams. */
typedef struct geodet_sht geodet_sht;

typedef struct geodet_sht_options {
    size_t size;
    int64_t lmax;           /* default -1: 3 * nside - 1 */
    int64_t mmax;           /* default -1: lmax */
    int32_t spin;           /* default 0, the only one that the back ends have */
    geodet_dtype precision; /* GEODET_FLOAT32, or the default GEODET_FLOAT64 */
    geodet_layout layout;   /* default GEODET_LAYOUT_PACKED */
    geodet_weights weights; /* for analysis; default GEODET_WEIGHTS_DEFAULT */
    /* The most that the plan keeps in tables that grow faster than nside and lmax. What does not
     * fit is rebuilt in each call's workspace. Default 512 million. */
    int64_t table_bytes;
    geodet_phase phase; /* default GEODET_PHASE_CONDON_SHORTLEY */
    int32_t reserved;   /* 0 */
} geodet_sht_options;

GEODET_API void geodet_sht_options_init(geodet_sht_options *options, size_t size);

/* `device` is where the arrays and workspace of the plan's calls will be; "auto" runs there.
 * Making a plan allocates and synchronises, so it is refused if call->stream is being captured.
 * The plan does not keep the stream. */
GEODET_API geodet_status geodet_sht_create(geodet_context *context, const geodet_grid *grid,
                                           int32_t device, const geodet_sht_options *options,
                                           const geodet_call *call, geodet_sht **plan);

/* Waits for the plan's queued work. A graph that captured the plan must not run again.
 * Null is allowed. */
GEODET_API void geodet_sht_destroy(geodet_sht *plan);

typedef struct geodet_sht_info {
    size_t size;
    const char *backend; /* "reference" or "cuda:N"; lasts as long as the plan */
    int64_t device;      /* where the back end runs */
    int64_t lmax;
    int64_t mmax;
    int64_t pixels;
    int64_t coefficients;
    int64_t plan_bytes; /* memory that the plan holds where it runs */
} geodet_sht_info;

GEODET_API void geodet_sht_info_init(geodet_sht_info *info, size_t size);

GEODET_API geodet_status geodet_sht_describe(const geodet_sht *plan, geodet_sht_info *info);

/* What one rank holds of a transform that is spread over ranks.
 *
 * Its maps are two runs of the whole map's pixels, end to end: a band of northern rings, then their
 * mirror images. Its coefficients are the orders m = first_order + i * order_step, for i below
 * `orders`: packed one order after another, or dense as [lmax + 1, orders]. */
typedef struct geodet_sht_share {
    size_t size;
    int64_t north_first;
    int64_t north_pixels;
    int64_t south_first;
    int64_t south_pixels;
    int64_t first_order;
    int64_t order_step;
    int64_t orders;
    int64_t coefficients; /* complex numbers in one set */
} geodet_sht_share;

GEODET_API void geodet_sht_share_init(geodet_sht_share *share, size_t size);

/* Any rank's share, with no plan or communicator. There can be at most mmax + 1 ranks, and at most
 * as many as there are rings from a pole to the equator. */
GEODET_API geodet_status geodet_sht_share_describe(const geodet_grid *grid,
                                                   const geodet_sht_options *options, int32_t rank,
                                                   int32_t ranks, geodet_sht_share *share);

/* A plan whose transforms are collective calls (see comm.h) on each rank's share of the maps, masks
 * and coefficients; geodet_sht_describe gives the share's sizes. Making it is collective too, and
 * all ranks use one kind of back end. A call that is being captured does not agree on its batch and
 * options, so make the same call once before. */
GEODET_API geodet_status geodet_sht_create_spread(geodet_context *context, geodet_comm *comm,
                                                  const geodet_grid *grid, int32_t device,
                                                  const geodet_sht_options *options,
                                                  const geodet_call *call, geodet_sht **plan);

typedef struct geodet_analysis_options {
    size_t size;
    int64_t iterations; /* default 3; they diverge as lmax nears 4 * nside */
    /* Bool, of shape [pixels] or the map's. True keeps a pixel. The others count as 0 whatever they
     * hold, NaN included. Default null: keep all. */
    const geodet_array *mask;
} geodet_analysis_options;

GEODET_API void geodet_analysis_options_init(geodet_analysis_options *options, size_t size);

/* Bytes of workspace that serve any call of the plan on up to `batch` maps, analysis with these
 * options included. Only whether they have a mask matters, not its data. Without analysis, the
 * least is had with 0 iterations. It is 0 when the back end runs elsewhere than on the plan's
 * `device`. */
GEODET_API geodet_status geodet_sht_workspace_bytes(const geodet_sht *plan, int64_t batch,
                                                    const geodet_analysis_options *analysis,
                                                    int64_t *bytes);

/* S: map(p) = sum over l and -mmax <= m <= mmax of a(l, m) Y(l, m, p), with
 * a(l, -m) = (-1)^m conj(a(l, m)). The imaginary parts at m = 0 are never read. */
GEODET_API geodet_status geodet_sht_synthesis(const geodet_sht *plan,
                                              const geodet_array *coefficients,
                                              const geodet_array *map, const geodet_call *call);

/* The adjoint of S: a(l, m) = sum over p of map(p) conj(Y(l, m, p)). */
GEODET_API geodet_status geodet_sht_adjoint(const geodet_sht *plan, const geodet_array *map,
                                            const geodet_array *coefficients,
                                            const geodet_call *call);

/* With A the adjoint of the weighted map: a = A(map), then a += A(map - S(a)) for each iteration.
 * A mask zeroes pixels of the map, not of the residuals. */
GEODET_API geodet_status geodet_sht_analysis(const geodet_sht *plan, const geodet_array *map,
                                             const geodet_array *coefficients,
                                             const geodet_analysis_options *options,
                                             const geodet_call *call);

/* Backpropagates through synthesis, the adjoint or analysis: from the gradient of a real loss with
 * respect to the operation's output, gives that with respect to its input. As in PyTorch, the
 * gradient of a complex number is d/d(real) + i d/d(imaginary). The operations are linear, so their
 * input is not needed. `options` are those of the analysis, and null for the others. */
GEODET_API geodet_status geodet_sht_gradient(const geodet_sht *plan, geodet_operation kind,
                                             const geodet_array *output_gradient,
                                             const geodet_array *input_gradient,
                                             const geodet_analysis_options *options,
                                             const geodet_call *call);

typedef struct geodet_spectrum_options {
    size_t size;
    int64_t mmax;         /* default -1: lmax */
    geodet_layout layout; /* default GEODET_LAYOUT_PACKED */
    int32_t reserved;     /* 0 */
} geodet_spectrum_options;

GEODET_API void geodet_spectrum_options_init(geodet_spectrum_options *options, size_t size);

/* C(l) = sum over -mmax <= m <= mmax of Re(a(l, m) conj(b(l, m))) / (2 l + 1). `b` is null for the
 * power spectrum of `a`. `spectrum` is real, of shape [..., lmax + 1], which gives lmax. The
 * imaginary parts at m = 0 are never read. It needs no workspace. */
GEODET_API geodet_status geodet_spectrum(geodet_context *context, const geodet_array *a,
                                         const geodet_array *b, const geodet_array *spectrum,
                                         const geodet_spectrum_options *options,
                                         const geodet_call *call);

#ifdef __cplusplus
}
#endif
#endif

/* Spherical harmonic transforms.
 *
 * The conventions are healpy's: orthonormal harmonics with the Condon-Shortley phase, real maps,
 * coefficients for m >= 0 only, lmax and mmax inclusive. On a ring too short for some m, that m is
 * folded, unless the plan asks otherwise.
 *
 * A map has shape [..., pixels] and the plan's precision. Coefficients have shape [..., count] or
 * [..., lmax + 1, mmax + 1] and the matching complex dtype. The leading dimensions are a batch, and
 * are the same in every array of a call. With a spin above 0, the last of them has length 2.
 *
 * With spin s, those two maps are Q and U and the two sets are E and B, where Q + i U is the sum of
 * -(E + i B) sY(l, m). Degrees below s are never read, and are written as 0. For spin 1, Q points
 * south and U east; divergence and vorticity are -sqrt(l (l + 1)) times E and B, and a scalar's
 * gradient has E = sqrt(l (l + 1)) times its coefficients. */
#ifndef GEODET_SPHERE_H
#define GEODET_SPHERE_H

#include <geodet/check.h>
#include <geodet/comm.h>
#include <geodet/grid.h>
#include <geodet/spectra.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum geodet_phase {
    GEODET_PHASE_CONDON_SHORTLEY = 0, /* healpy's */
    GEODET_PHASE_NONE = 1             /* each coefficient is (-1)^m times healpy's */
} geodet_phase;

/* What a ring of p pixels does with the orders above p / 2. */
typedef enum geodet_short_rings {
    GEODET_SHORT_RINGS_FOLD = 0, /* they alias onto lower ones, as sampling a harmonic does */
    /* They are left out, and synthesis and its adjoint halve the order p / 2, as a real FFT does.
     * This is cuHPX's and torch-harmonics' choice. Analysis then has no iterations by default. */
    GEODET_SHORT_RINGS_DROP = 1
} geodet_short_rings;

/* A plan for transforms of one size. Immutable: any threads may run it at once, on any streams. */
typedef struct geodet_sht geodet_sht;

typedef struct geodet_sht_options {
    size_t size;
    int64_t lmax;           /* default -1: geodet_grid_lmax */
    int64_t mmax;           /* default -1: lmax, but below half of a grid's longitudes */
    int32_t spin;           /* 0 to 32; default 0 */
    geodet_dtype precision; /* GEODET_FLOAT32, or the default GEODET_FLOAT64 */
    geodet_layout layout;   /* default GEODET_LAYOUT_PACKED */
    geodet_weights weights; /* for analysis; default GEODET_WEIGHTS_DEFAULT */
    /* The most that the plan keeps in tables that grow faster than nside and lmax. What does not
     * fit is rebuilt in each call's workspace. Default 512 million. */
    int64_t table_bytes;
    geodet_phase phase;  /* default GEODET_PHASE_CONDON_SHORTLEY */
    int32_t reserved;    /* 0 */
    int64_t short_rings; /* a geodet_short_rings; default GEODET_SHORT_RINGS_FOLD */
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
    const char *backend; /* "reference", "cpu" or "cuda:N"; lasts as long as the plan */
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
 * all ranks use one kind of back end. A HEALPix grid must be in RING order. A call that is being
 * captured does not agree on its batch and options, so make the same call once before. */
GEODET_API geodet_status geodet_sht_create_spread(geodet_context *context, geodet_comm *comm,
                                                  const geodet_grid *grid, int32_t device,
                                                  const geodet_sht_options *options,
                                                  const geodet_call *call, geodet_sht **plan);

typedef struct geodet_analysis_options {
    size_t size;
    int64_t iterations; /* default -1: see geodet_sht_analysis */
    /* Bool, of shape [pixels] or the map's. True keeps a pixel. The others count as 0 whatever they
     * hold, NaN included. Default null: keep all. */
    const geodet_array *mask;
} geodet_analysis_options;

GEODET_API void geodet_analysis_options_init(geodet_analysis_options *options, size_t size);

/* Bytes of workspace that serve any call of the plan on up to `batch` maps (2 for each field with a
 * spin), analysis with these options included. Only whether they have a mask matters, not its data.
 * Without analysis, the least is had with 0 iterations. It is 0 when the back end runs elsewhere
 * than on the plan's `device`. */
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
 * A mask zeroes pixels of the map, not of the residuals.
 *
 * By default there are 3 iterations on HEALPix, and none elsewhere. But above 2 nside HEALPix's
 * pixels cannot tell the harmonics apart, so with such an lmax the default has two levels: an
 * analysis up to 2 nside with 4 iterations (5 at nside 2), plus one of what that leaves over, up to
 * lmax with 1 iteration. Above 4 nside it would diverge, and is refused.
 *
 * The weights of an equiangular or midpoint grid are exact only up to about half of its rings.
 * Above that, unless the plan drops orders, the default integrates the Fourier series along each
 * meridian instead. That is exact up to lmax = rings - 2, or rings - 1 on a midpoint grid. On a GPU
 * it needs cuFFT, and is planned by the first such call or by geodet_sht_workspace_bytes, which a
 * graph cannot capture.
 *
 * Here and in the adjoint, a kept pixel on the host that holds HEALPix's UNSEEN is an error. It may
 * be found only afterwards, and the coefficients are then all NaN. */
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

#ifdef __cplusplus
}
#endif
#endif

/* Errors, arrays, contexts and calls: what every family of operations shares.
 *
 * A struct that starts with `size` grows only at its end. Fill it with its _init function, passing
 * sizeof, and then set what you need. Fields past `size` take their defaults, and so does a null
 * pointer in place of an options struct. Fields unknown to the library must be zero.
 *
 * Every function may be called from any thread. None aborts, exits or prints. */
#ifndef GEODET_CORE_H
#define GEODET_CORE_H

#include <stddef.h>
#include <stdint.h>

#define GEODET_VERSION_MAJOR 1
#define GEODET_VERSION_MINOR 1
#define GEODET_VERSION_PATCH 0

#define GEODET_API __attribute__((visibility("default")))

#ifdef __cplusplus
extern "C" {
#endif

/* The loaded library's version, as "major.minor.patch". */
GEODET_API const char *geodet_version(void);

typedef enum geodet_status {
    GEODET_OK = 0,
    GEODET_ERROR_ARGUMENT = 1,    /* found before anything is written */
    GEODET_ERROR_BACKEND = 2,     /* an unknown or unusable back end or device */
    GEODET_ERROR_UNSUPPORTED = 3, /* a valid request that the back end lacks */
    GEODET_ERROR_MEMORY = 4,      /* it does not fit; smaller work can still run */
    GEODET_ERROR_DEVICE = 5,      /* CUDA or cuFFT failed */
    GEODET_ERROR_CAPTURE = 6,     /* the call must synchronise, and its stream is being captured */
    GEODET_ERROR_MISMATCH = 7,    /* a checked call broke its contract (see check.h) */
    GEODET_ERROR_TRANSPORT = 8,   /* a rank or a transport failed; the communicator is aborted */
    GEODET_ERROR_TIMEOUT = 9,     /* other ranks did not answer in time; likewise */
    GEODET_ERROR_CONVERGENCE = 10 /* an iteration did not reach its answer; nothing was written */
} geodet_status;

/* The enumerator's name, such as "GEODET_ERROR_MEMORY". */
GEODET_API const char *geodet_status_name(geodet_status status);

/* Why this thread's latest failed call failed; "" if none has. Valid until its next failure. */
GEODET_API const char *geodet_last_error(void);

typedef enum geodet_dtype {
    GEODET_FLOAT32 = 1,
    GEODET_FLOAT64 = 2,
    GEODET_COMPLEX64 = 3,  /* two float32: real, imaginary */
    GEODET_COMPLEX128 = 4, /* two float64 */
    GEODET_BOOL = 5,       /* one byte; anything but 0 is true */
    GEODET_FLOAT16 = 6,
    GEODET_BFLOAT16 = 7,
    GEODET_INT32 = 8,
    GEODET_INT64 = 9
} geodet_dtype;

/* NumPy's name for it, such as "float32"; "unknown" for any other value. */
GEODET_API const char *geodet_dtype_name(geodet_dtype dtype);

/* Bytes in one element; 0 for an unknown dtype. */
GEODET_API int64_t geodet_dtype_bytes(geodet_dtype dtype);

/* A device is GEODET_HOST or a CUDA ordinal. */
#define GEODET_HOST (-1)
#define GEODET_MAX_DIMS 6

/* Describes memory that the caller owns: contiguous, last index fastest. `data` is aligned to one
 * real number on the host and to one element on a GPU, and may be null if the array is empty.
 * An output must not overlap another array of its call. */
typedef struct geodet_array {
    void *data;
    geodet_dtype dtype;
    int32_t device;
    int64_t ndim;
    int64_t shape[GEODET_MAX_DIMS];
} geodet_array;

/* For segments, tiles and the parts of a pixel. Each states its own rules. */
typedef enum geodet_reduction {
    GEODET_REDUCTION_SUM = 0,
    GEODET_REDUCTION_MEAN = 1,
    GEODET_REDUCTION_MIN = 2,
    GEODET_REDUCTION_MAX = 3,
    GEODET_REDUCTION_PRODUCT = 4 /* only for segments */
} geodet_reduction;

/* A choice of back end, and of how often to check it. On a GPU it also collects deferred
 * errors, so it must outlive any CUDA graph that has captured one of its calls. */
typedef struct geodet_context geodet_context;

typedef struct geodet_context_options {
    size_t size;
    /* "auto", "reference", "cpu", "cuda" or "cuda:N". Default null: GEODET_BACKEND, else "auto".
     * "auto" runs where the arrays are. Any other choice copies the arrays that it cannot address
     * over and back, which synchronises. Plain "cuda" takes the arrays' device, or for host arrays
     * the thread's current device. */
    const char *backend;
    /* Every Nth call is checked (see check.h); 0 is never. Default -1: GEODET_CHECK, else 0. */
    int64_t check_every;
} geodet_context_options;

GEODET_API void geodet_context_options_init(geodet_context_options *options, size_t size);

GEODET_API geodet_status geodet_context_create(const geodet_context_options *options,
                                               geodet_context **context);

/* Plans made from the context stay valid. Null is allowed. */
GEODET_API void geodet_context_destroy(geodet_context *context);

/* A bad index in GPU memory is seen only by the kernel, which skips it and defers the error. The
 * next call on the context that takes indices or offsets returns it as GEODET_ERROR_ARGUMENT, once,
 * if the kernel has run by then. CUDA stays usable. This waits for `stream` of `device`, and
 * returns such an error if there is one. */
GEODET_API geodet_status geodet_context_synchronize(geodet_context *context, int32_t device,
                                                    void *stream);

/* Told the share of a call that is done, rising from 0 to 1, on the calling thread. On a GPU it
 * counts work queued, not work finished. */
typedef void geodet_progress(void *user, double fraction);

struct geodet_report;

/* How one call runs. On a GPU the call returns once its work is queued. */
typedef struct geodet_call {
    size_t size;
    /* A cudaStream_t of the arrays' device. Default null: the legacy default stream. */
    void *stream;
    /* Scratch memory on the arrays' device, in any state and at any alignment, that no other
     * running call uses. With it, a call on a GPU neither allocates nor synchronises, so a CUDA
     * graph can capture it. Default null: the library allocates in stream order. */
    void *workspace;
    int64_t workspace_bytes;
    geodet_progress *progress; /* default null */
    void *progress_user;
    /* If given, this call is checked, and the findings go here (see check.h). Default null. */
    struct geodet_report *report;
} geodet_call;

GEODET_API void geodet_call_init(geodet_call *call, size_t size);

#ifdef __cplusplus
}
#endif
#endif

/* NCCL and the CUDA driver, found at run time. The few declarations needed are here, so that the
 * transport builds without either. All NCCL 2.x share this interface and one soname. */
#pragma once

#include "spi_transport.h"

enum { NCCL_SUCCESS = 0, NCCL_IN_PROGRESS = 7 };
enum { NCCL_UINT8 = 1, NCCL_INT32 = 2, NCCL_INT64 = 4, NCCL_FLOAT32 = 7, NCCL_FLOAT64 = 8 };
enum { NCCL_SUM = 0, NCCL_MAX = 2, NCCL_MIN = 3 };
enum { DRIVER_SUCCESS = 0, DRIVER_NOT_READY = 600 };
enum { DRIVER_CAPTURE_RELAXED = 2 };
enum { DRIVER_STREAM_PER_THREAD = 2 }; /* a handle */

/* The first version whose abort can stop a call that another thread began. */
enum { NCCL_OLDEST = 21900 };

/* ncclConfig_t as of that version. Later ones give their further fields defaults. */
typedef struct nccl_config {
    size_t size;
    unsigned magic;
    unsigned version;
    int blocking;
    int cluster_size;
    int fewest_blocks;
    int most_blocks;
    const char *network;
    int split_share;
} nccl_config;

typedef struct nccl_library {
    int (*get_version)(int *version);
    const char *(*error_string)(int result);
    const char *(*last_error)(void *comm);
    int (*make_id)(geodet_nccl_id *id);
    int (*init)(void **comm, int ranks, geodet_nccl_id id, int rank, nccl_config *config);
    int (*split)(void *comm, int colour, int key, void **made, nccl_config *config);
    int (*count)(void *comm, int *ranks);
    int (*rank)(void *comm, int *rank);
    int (*device)(void *comm, int *device);
    int (*state)(void *comm, int *result);
    int (*finalize)(void *comm);
    int (*destroy)(void *comm);
    int (*abort)(void *comm);
    int (*group_start)(void);
    int (*group_end)(void);
    int (*send)(const void *data, size_t count, int type, int peer, void *comm, void *stream);
    int (*receive)(void *data, size_t count, int type, int peer, void *comm, void *stream);
    int (*reduce)(const void *input, void *output, size_t count, int type, int reduction, int root,
                  void *comm, void *stream);
    char version[32];
} nccl_library;

typedef struct driver_library {
    int (*init)(unsigned flags);
    int (*error_string)(int result, const char **text);
    int (*retain)(void **context, int device);
    int (*release)(int device);
    int (*push)(void *context);
    int (*pop)(void **context);
    int (*query)(void *stream);
    int (*swap_capture_mode)(int *mode);
} driver_library;

/* Valid once nccl_load has succeeded. */
extern nccl_library nccl;
extern driver_library driver;

geodet_status nccl_load(spi_error *error);

/* GEODET_OK for a success; otherwise says that `action` failed, and why. */
geodet_status nccl_status(int result, const char *action, spi_error *error);
geodet_status driver_status(int result, const char *action, spi_error *error);

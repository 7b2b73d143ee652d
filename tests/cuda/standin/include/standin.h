/* A stand-in for CUDA with two devices, so that the back end and its kernels run with no GPU.
 * Work runs at once, on the calling thread; only a copy with registered memory waits for the next
 * wait. Using a stream, a plan or memory from the wrong device aborts with the reason. */
#ifndef GEODET_STANDIN_H
#define GEODET_STANDIN_H

#include <cuda_runtime_api.h>
#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { STANDIN_DEVICES = 2, STANDIN_SHARED_BYTES = 227 << 10, STANDIN_MEMORY_BYTES = 1 << 30 };

/* For tests. */
bool standin_has_context(int device);
long standin_launches(int device);
long standin_allocations(void); /* live ones */
long standin_allocations_made(void);
void standin_set_capturing(cudaStream_t stream, bool capturing);
/* As behind an exchange with a dead rank: the stream is never idle, and a wait for it aborts. */
void standin_set_stuck(cudaStream_t stream, bool stuck);
void standin_set_driver_version(int version);
void standin_set_memory_bytes(size_t bytes); /* of each device, before any is allocated */
void standin_set_pools(bool exist);          /* some virtual GPUs have none */
/* Whether this thread has queued a copy from the host, and not waited since. */
bool standin_may_read_host(void);
long standin_registrations(void);
long standin_registered_copies(void); /* that this thread has queued */
bool standin_has_late_copy(void);     /* whether one of those has not been waited for */
void standin_unregister_all(void);    /* as cudaDeviceReset does */
/* Counts this thread's calls anew, from 1, and fails that one; 0 fails none. Calls that free or
 * destroy are counted, but do not fail. */
void standin_fail_call(long ordinal);
long standin_calls(void);
const char *standin_call_name(long ordinal);

/* For the parts of the stand-in. */
bool standin_call_fails(const char *name);
#define STANDIN_MAY_FAIL(error)                                                                    \
    do {                                                                                           \
        if (standin_call_fails(__func__))                                                          \
            return (error);                                                                        \
    } while (0)
void standin_note_wait(void);
bool standin_is_registered(uintptr_t address, size_t bytes);
void standin_queue_late_copy(void *destination, const void *source, size_t bytes);
void standin_finish_late_copy(void);
void standin_require(bool condition, const char *rule);
int standin_device(void);                        /* like CUDA, starts device 0 if none is current */
int standin_stream_device(cudaStream_t stream);  /* requires it to be current */
int standin_pointer_device(const void *pointer); /* -1 for the host */
void standin_count_launch(cudaStream_t stream, const void *arguments, size_t bytes);

/* Runs one block, with a fiber for each thread. */
void standin_run_block(unsigned threads, void (*body)(void *), void *argument);
unsigned standin_thread(void);
/* Each gives all the values that the threads of the block, or the lanes of the warp, passed. */
const double *standin_gather_block(double value);
const double *standin_gather_warp(double value);

#ifdef __cplusplus
}
#endif
#endif

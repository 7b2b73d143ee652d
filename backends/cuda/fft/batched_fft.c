#include "batched_fft.h"

#include <cuda_runtime_api.h>
#include <cufft.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>

/* Loaded on first use: it is large, and most plans never need it. */
static struct {
    __typeof__(cufftCreate) *cufftCreate;
    __typeof__(cufftDestroy) *cufftDestroy;
    __typeof__(cufftSetAutoAllocation) *cufftSetAutoAllocation;
    __typeof__(cufftMakePlanMany) *cufftMakePlanMany;
    __typeof__(cufftSetStream) *cufftSetStream;
    __typeof__(cufftSetWorkArea) *cufftSetWorkArea;
    __typeof__(cufftExecC2C) *cufftExecC2C;
    __typeof__(cufftExecZ2Z) *cufftExecZ2Z;
    char problem[512];
} library;

struct batched_fft {
    pthread_mutex_t lock; /* a handle holds one stream and one work area */
    cufftHandle handle;
    bool is_double;
    size_t work_bytes;
};

static void *find_function(void *handle, const char *name) {
    void *function = dlsym(handle, name);
    if (!function)
        snprintf(library.problem, sizeof library.problem, "it lacks %s", name);
    return function;
}

/* The functions that we use are the same in the cuFFT of CUDA 12 and of 13, and each brings its own
 * runtime. So either serves if the driver runs it, and a copy that the process has comes first. */
static void *open_library(void) {
    static const int versions[] = {CUFFT_VER_MAJOR, 11 + 12 - CUFFT_VER_MAJOR};
    static const struct {
        const char *folder;
        int mode;
    } places[] = {{"", RTLD_NOLOAD}, {"", 0}, {GEODET_CUFFT_DIRECTORY "/", 0}};
    int driver = 0;
    (void)cudaDriverGetVersion(&driver);
    for (size_t place = 0; place < sizeof places / sizeof *places; place++) {
        for (int choice = 0; choice < (driver < 13000 ? 1 : 2); choice++) {
            char path[sizeof GEODET_CUFFT_DIRECTORY + 32];
            snprintf(path, sizeof path, "%slibcufft.so.%d", places[place].folder, versions[choice]);
            void *handle = dlopen(path, RTLD_NOW | RTLD_LOCAL | places[place].mode);
            if (handle)
                return handle;
        }
    }
    return NULL;
}

static void load_library(void) {
    void *handle = open_library();
    if (!handle) {
        snprintf(library.problem, sizeof library.problem, "%s", dlerror());
        return;
    }
#define FIND(name) *(void **)&library.name = find_function(handle, #name)
    FIND(cufftCreate);
    FIND(cufftDestroy);
    FIND(cufftSetAutoAllocation);
    FIND(cufftMakePlanMany);
    FIND(cufftSetStream);
    FIND(cufftSetWorkArea);
    FIND(cufftExecC2C);
    FIND(cufftExecZ2Z);
#undef FIND
}

static geodet_status cufft_status(cufftResult result, const char *action, spi_error *error) {
    if (result == CUFFT_SUCCESS)
        return GEODET_OK;
    if (result == CUFFT_ALLOC_FAILED)
        return SPI_FAIL(error, GEODET_ERROR_MEMORY, "%s: cuFFT ran out of memory", action);
    return SPI_FAIL(error, GEODET_ERROR_DEVICE, "%s: cuFFT error %d", action, (int)result);
}

/* cuFFT also runs out of memory while it loads its kernels, and calls that an internal error. */
static bool device_is_full(void) {
    size_t available = 0;
    size_t total = 0;
    return cudaMemGetInfo(&available, &total) == cudaSuccess && available < total / 100;
}

static cufftResult make_handle(batched_fft *fft, int length, int count) {
    cufftResult result = library.cufftCreate(&fft->handle);
    if (result != CUFFT_SUCCESS)
        return result;
    result = library.cufftSetAutoAllocation(fft->handle, 0);
    if (result == CUFFT_SUCCESS)
        result = library.cufftMakePlanMany(fft->handle, 1, &length, NULL, 1, length, NULL, 1,
                                           length, fft->is_double ? CUFFT_Z2Z : CUFFT_C2C, count,
                                           &fft->work_bytes);
    if (result != CUFFT_SUCCESS)
        (void)library.cufftDestroy(fft->handle);
    return result;
}

geodet_status batched_fft_create(int length, int count, bool is_double, batched_fft **fft,
                                 spi_error *error) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_library);
    if (library.problem[0])
        return SPI_FAIL(error, GEODET_ERROR_BACKEND,
                        "this transform needs cuFFT; install it (pip: nvidia-cufft-cu12, or "
                        "nvidia-cufft for CUDA 13; conda: "
                        "libcufft), or add the folder of libcufft.so to LD_LIBRARY_PATH (%s)",
                        library.problem);

    batched_fft *made = malloc(sizeof *made);
    if (!made)
        return SPI_FAIL(error, GEODET_ERROR_MEMORY, "no host memory for a cuFFT plan");
    *made = (batched_fft){.lock = PTHREAD_MUTEX_INITIALIZER, .is_double = is_double};
    cufftResult result = make_handle(made, length, count);
    if (result == CUFFT_INTERNAL_ERROR && device_is_full())
        result = CUFFT_ALLOC_FAILED;
    if (result == CUFFT_SUCCESS)
        *fft = made;
    else
        free(made);
    return cufft_status(result, "planning Fourier transforms", error);
}

void batched_fft_destroy(batched_fft *fft) {
    if (!fft)
        return;
    (void)library.cufftDestroy(fft->handle);
    pthread_mutex_destroy(&fft->lock);
    free(fft);
}

int64_t batched_fft_work_bytes(const batched_fft *fft) {
    return (int64_t)fft->work_bytes;
}

geodet_status batched_fft_run(batched_fft *fft, void *data, int sign, void *work,
                              const spi_call *call) {
    const int direction = sign > 0 ? CUFFT_INVERSE : CUFFT_FORWARD;
    pthread_mutex_lock(&fft->lock);
    cufftResult result = library.cufftSetStream(fft->handle, call->stream);
    if (result == CUFFT_SUCCESS && fft->work_bytes > 0)
        result = library.cufftSetWorkArea(fft->handle, work);
    if (result == CUFFT_SUCCESS)
        result = fft->is_double ? library.cufftExecZ2Z(fft->handle, data, data, direction)
                                : library.cufftExecC2C(fft->handle, data, data, direction);
    pthread_mutex_unlock(&fft->lock);
    return cufft_status(result, "running Fourier transforms", call->error);
}

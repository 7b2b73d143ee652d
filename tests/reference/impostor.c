/* Another library with FFTW's names, as MKL and cuFFTW are. To call it is to fail. */
#include <stdlib.h>

#define IMPOSTOR(name)                                                                             \
    __attribute__((visibility("default"))) void name(void);                                        \
    void name(void) {                                                                              \
        abort();                                                                                   \
    }

IMPOSTOR(fftw_plan_guru64_dft)
IMPOSTOR(fftw_execute_dft)
IMPOSTOR(fftw_destroy_plan)
IMPOSTOR(fftw_forget_wisdom)
IMPOSTOR(fftw_malloc_plain)
IMPOSTOR(fftw_the_planner)

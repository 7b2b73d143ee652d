/* lanes.h for one field. */
#include "lanes.h"

INLINE void read_as(const void *array, geodet_dtype precision, strip from, lane *to, int step) {
    for (int64_t i = 0; i < from.count; i++)
        to[i * step] = real_at(array, precision, from.first + i);
}

INLINE void write_as(void *array, geodet_dtype precision, strip to, const lane *from, int step) {
    for (int64_t i = 0; i < to.count; i++)
        set_real(array, precision, to.first + i, from[i * step]);
}

/* A constant step lets the compiler use vectors. */
void lanes_read(const field_group *group, strip from, lane *to, int step) {
    if (step == 1)
        read_as(group->job->input, group->job->precision, from, to, 1);
    else
        read_as(group->job->input, group->job->precision, from, to, 2);
}

void lanes_write(const field_group *group, strip to, const lane *from, int step) {
    if (step == 1)
        write_as(group->job->output, group->job->precision, to, from, 1);
    else
        write_as(group->job->output, group->job->precision, to, from, 2);
}

number *lanes_fft(const fft_plan *plan, number *data, number *spare) {
    fft_execute(plan, data, spare);
    return spare;
}

/* Padding HEALPix's faces, and its gradient. A task copies some rows of one face, and then writes
 * what the list of borders has for them. */
#include "element.h"
#include "pixels/borders.h"
#include "team.h"

#include <stdlib.h>

enum { TASK_BYTES = 256 << 10 };

typedef struct padding {
    const spi_padding *job;
    border_list borders;
    int64_t input_side;
    int64_t output_side;
    int64_t rows;  /* in a task */
    int64_t bands; /* of so many rows, in a face */
} padding;

typedef geodet_status padder(const spi_padding *job, const spi_call *call);
padder pad_float16, pad_bfloat16, pad_float32, pad_float64;

/* A face's first term for `pixel` or a later one. */
static const border_term *first_term(const border_list *borders, int64_t face, int64_t pixel) {
    int64_t low = borders->starts[face];
    for (int64_t high = borders->starts[face + 1]; low < high;) {
        const int64_t middle = (low + high) / 2;
        if (borders->terms[middle].to < pixel)
            low = middle + 1;
        else
            high = middle;
    }
    return borders->terms + low;
}

/* `input` is the first face of the sphere's channel. */
PART void write_borders(const border_term *term, const border_term *end, const stored *input,
                        int64_t face_step, int64_t depth, stored *output) {
    while (term < end) {
        const border_term *first = term;
        while (!term++->last)
            ;
        stored *to = output + first->to * depth;
        if (term == first + 1) {
            memcpy(to, input + first->face * face_step + first->from * depth,
                   (size_t)depth * sizeof *to);
            continue;
        }
        for (int64_t i = 0; i < depth; i++) {
            working sum = (working)-0.0;
            for (const border_term *each = first; each < term; each++)
                sum += load(input[each->face * face_step + each->from * depth + i]) *
                       (working)(each->halved ? 0.5 : 1);
            to[i] = store(sum);
        }
    }
}

static void pad_band(const void *shared, int64_t task, void *scratch) {
    (void)scratch;
    const padding *work = shared;
    const spi_padding *job = work->job;
    const int64_t depth = job->depth;
    const int64_t plane = task / work->bands;
    const int64_t face = plane / job->channels % 12;
    const int64_t first = task % work->bands * work->rows;
    const int64_t end = smaller(first + work->rows, work->output_side);
    const int64_t input_size = work->input_side * work->input_side * depth;
    const stored *input = (const stored *)job->input + plane * input_size;
    stored *output = (stored *)job->output + plane * work->output_side * work->output_side * depth;
    const int64_t skipped = job->gradient ? job->width : 0;
    const int64_t margin = job->width - skipped;
    for (int64_t row = first > margin ? first : margin; row < smaller(end, margin + job->nside);
         row++)
        memcpy(output + (row * work->output_side + margin) * depth,
               input + ((row - margin + skipped) * work->input_side + skipped) * depth,
               (size_t)(job->nside * depth) * sizeof *output);
    if (job->width == 0)
        return;
    const border_term *from = first_term(&work->borders, face, first * work->output_side);
    const border_term *to = first_term(&work->borders, face, end * work->output_side);
    const int64_t face_step = job->channels * input_size;
    if (depth == 1) /* which is then a constant */
        write_borders(from, to, input - face * face_step, face_step, 1, output);
    else
        write_borders(from, to, input - face * face_step, face_step, depth, output);
}

geodet_status FOR_ELEMENT(pad)(const spi_padding *job, const spi_call *call) {
    const int64_t side = job->nside + 2 * job->width;
    const int64_t planes = 12 * job->spheres * job->channels;
    padding work = {.job = job,
                    .input_side = job->gradient ? side : job->nside,
                    .output_side = job->gradient ? job->nside : side,
                    .rows = 1 + TASK_BYTES / (side * job->depth * (int64_t)sizeof(stored))};
    work.bands = (work.output_side + work.rows - 1) / work.rows;
    SPI_TRY(borders_list(job, &work.borders, call->error));
    const team_loop loop = {.task = pad_band,
                            .shared = &work,
                            .count = planes * work.bands,
                            .points = planes * side * side * job->depth / 16,
                            .done_after = 1};
    const geodet_status status = team_run(&loop, call);
    free(work.borders.terms);
    return status;
}

#if DEFINES_SLOTS
geodet_status pixels_pad(const spi_padding *job, const spi_call *call) {
    static padder *const padders[] = {[GEODET_FLOAT16] = pad_float16,
                                      [GEODET_BFLOAT16] = pad_bfloat16,
                                      [GEODET_FLOAT32] = pad_float32,
                                      [GEODET_FLOAT64] = pad_float64};
    return padders[job->dtype](job, call);
}
#endif

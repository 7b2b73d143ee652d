/* A turn about y is a quarter turn, a turn about z, and the quarter turn back. So a rotation is
 * three phases, with the same real matrix between each two. A task is one degree of one set. */
#include "loops.h"
#include "sphere/fft.h"
#include "team.h"

#include <math.h>

int64_t sphere_rotate_workspace_bytes(int64_t lmax, int64_t batch) {
    return batch ? 3 * (lmax + 1) * (int64_t)sizeof(phasor) : 0;
}

static phasor times(phasor a, phasor b) {
    return (phasor){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

static phasor phase_of(const spi_rotation *job, int stage, int64_t m) {
    const int which = job->gradient ? 2 - stage : stage;
    const double rate = (double)(job->gradient ? m : -m);
    const double angle =
        job->angles[which] +
        (job->more_angles ? real_at(job->more_angles, job->angle_dtype, which) : 0);
    const double rounded = rate * angle;
    const double rest = fma(rate, angle, -rounded);
    phasor phase = times((phasor){cos(rounded), sin(rounded)}, (phasor){cos(rest), sin(rest)});
    for (int32_t done = 0; done < job->derivatives[which]; done++)
        phase = times(phase, (phasor){0, rate});
    /* Of i^m, for the quarter turns, and for the convention's sign. */
    const int64_t powers = stage == 1 ? 2 : job->plain_phase ? 3 : 1;
    static const phasor of_i[] = {{1, 0}, {0, 1}, {-1, 0}, {0, -1}};
    static const double of_gradient[] = {0.5, 1, 2};
    return times(times(phase, of_i[powers * m % 4]),
                 (phasor){job->gradient && m > 0 ? of_gradient[stage] : 1, 0});
}

typedef struct rotation {
    const spi_rotation *job;
    const off_grid_loops *loops;
    const phasor *phases; /* [stage][m] */
    int64_t room;         /* for one degree's orders */
} rotation;

/* The order 0 has no partner at -m, so it counts half in the sums and the norms: its value and its
 * coefficient each take the root of that. */
static void list_steps(int64_t l, rotation_step *steps) {
    double above = 0;
    for (int64_t m = l; m > 0; m--) {
        const double coupling = sqrt((double)((l + m) * (l - m + 1)));
        const double scale = (m == 1 ? M_SQRT1_2 : 1) / coupling;
        steps[l - m] = (rotation_step){.gain = 2 * scale, .loss = above * scale};
        above = coupling;
    }
    for (int64_t s = l; s < padded(l + 1, ROTATION_STEPS); s++)
        steps[s] = (rotation_step){0};
}

static void rotate_degree(const void *shared, int64_t index, void *scratch) {
    const rotation *turn = shared;
    const spi_rotation *job = turn->job;
    const int64_t degrees = job->modes.lmax + 1;
    const int64_t l = job->modes.lmax - index / job->batch;
    const int64_t origin = index % job->batch * job->modes.count;
    rotation_step *steps = scratch;
    double(*x)[2] = (double(*)[2])(steps + turn->room);
    list_steps(l, steps);
    for (int64_t m = 0; m <= l; m++) {
        const order_place order = place_of_order(&job->modes, m);
        const int64_t at = 2 * (origin + order.origin + l * order.step);
        x[m][0] = real_at(job->input, job->precision, at);
        x[m][1] = m ? real_at(job->input, job->precision, at + 1) : 0;
    }
    for (int stage = 0; stage < 2; stage++) {
        for (int64_t m = 0; m <= l; m++) {
            const phasor turned =
                times((phasor){x[m][0], x[m][1]}, turn->phases[stage * degrees + m]);
            steps[l - m].parts[0] = m ? turned.re : M_SQRT1_2 * turned.re;
            steps[l - m].parts[1] = m ? turned.im : 0;
        }
        turn->loops->quarter_turn(steps, l, x);
    }
    for (int64_t m = 0; m < (job->modes.layout == GEODET_LAYOUT_DENSE ? degrees : l + 1); m++) {
        const order_place order = place_of_order(&job->modes, m);
        const int64_t at = 2 * (origin + order.origin + l * order.step);
        const phasor turned =
            m <= l ? times((phasor){x[m][0], x[m][1]}, turn->phases[2 * degrees + m]) : (phasor){0};
        set_real(job->output, job->precision, at, turned.re);
        set_real(job->output, job->precision, at + 1, m ? turned.im : 0);
    }
}

geodet_status sphere_rotate(const spi_rotation *job, const spi_call *call) {
    const int64_t degrees = job->modes.lmax + 1;
    phasor *phases = call->workspace;
    for (int64_t i = 0; i < 3 * degrees; i++)
        phases[i] = phase_of(job, (int)(i / degrees), i % degrees);
    rotation turn = {.job = job, .phases = phases, .room = padded(degrees, ROTATION_ORDERS)};
    SPI_TRY(off_grid_choose(&turn.loops, call->error));
    const team_loop each = {.task = rotate_degree,
                            .shared = &turn,
                            .count = job->batch * degrees,
                            .points = job->batch * job->modes.count,
                            .scratch_bytes =
                                turn.room * (int64_t)(sizeof(rotation_step) + sizeof(phasor)),
                            .done_after = 1};
    return team_run(&each, call);
}

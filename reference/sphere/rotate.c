/* result(l, m) = sum over n of exp(-i m phi) d(l, m, n, theta) exp(-i n psi) a(l, n).
 *
 * Wigner's d comes from Risbo's recursion (J. Geodesy 70, 1996), which raises the degree by a half
 * at each step. Element [i][k] of the matrix of 2 l = n is that of the orders l - i and l - k. */
#include "real.h"
#include "sphere.h"
#include "threads.h"

#include <complex.h>
#include <math.h>
#include <string.h>

/* Two matrices, and the square roots of whole numbers. */
int64_t sphere_rotate_workspace_bytes(int64_t lmax, int64_t batch) {
    const int64_t side = 2 * lmax + 1;
    return batch ? (2 * side * side + side) * (int64_t)sizeof(double) : 0;
}

typedef struct rotation {
    const spi_rotation *job;
    double angles[3]; /* in the order that they apply */
    int32_t derivatives[3];
    double slope;        /* of those angles, by the job's */
    double cosine, sine; /* of half of theta */
    const double *roots;
    int64_t n;
    double *older; /* the matrix of n - 1 */
    double *matrix;
} rotation;

static double older_at(const rotation *turn, int64_t i, int64_t k) {
    return i < 0 || k < 0 || i == turn->n || k == turn->n ? 0 : turn->older[i * turn->n + k];
}

static void raise_row(const void *shared, int64_t i, void *scratch) {
    (void)scratch;
    const rotation *turn = shared;
    const int64_t n = turn->n;
    const double *root = turn->roots;
    for (int64_t k = 0; k <= n; k++)
        turn->matrix[i * (n + 1) + k] =
            (root[n - i] * (root[n - k] * turn->cosine * older_at(turn, i, k) -
                            root[k] * turn->sine * older_at(turn, i, k - 1)) +
             root[i] * (root[n - k] * turn->sine * older_at(turn, i - 1, k) +
                        root[k] * turn->cosine * older_at(turn, i - 1, k - 1))) /
            (double)n;
}

/* exp(-i m angle), differentiated. */
static double complex about_z(const rotation *turn, int which, int64_t m) {
    const long double angle = (long double)m * turn->angles[which];
    double complex factor = (double)cosl(angle) - I * (double)sinl(angle);
    for (int32_t done = 0; done < turn->derivatives[which]; done++)
        factor *= -I * ((double)m * turn->slope);
    return turn->job->plain_phase && m % 2 ? -factor : factor;
}

/* d's derivative by theta is d times -i Jy, which couples neighbouring orders. */
static void apply_generator(const rotation *turn, double complex *x) {
    const int64_t n = turn->n;
    double complex before = 0;
    for (int64_t i = 0; i <= n; i++) {
        const double complex own = x[i];
        x[i] = turn->slope / 2 *
               (sqrt((double)(i * (n - i + 1))) * before -
                sqrt((double)((i + 1) * (n - i))) * (i < n ? x[i + 1] : 0));
        before = own;
    }
}

/* The stored orders above 0 count twice in the inner product that a rotation keeps. */
static double gradient_weight(const spi_rotation *job, int64_t m) {
    return job->gradient && m > 0 ? 2 : 1;
}

static void rotate_degree(const void *shared, int64_t set, void *scratch) {
    const rotation *turn = shared;
    const spi_rotation *job = turn->job;
    const int64_t l = turn->n / 2;
    double complex *x = scratch;
    for (int64_t m = 0; m <= l; m++) {
        const int64_t at = coefficient_index(&job->modes, set, l, m);
        const double complex given = load_real(job->input, job->precision, at) +
                                     I * (m ? load_real(job->input, job->precision, at + 1) : 0);
        x[l - m] = given * about_z(turn, 0, m) / gradient_weight(job, m);
        x[l + m] = (m % 2 ? -1 : 1) * conj(x[l - m]);
    }
    for (int32_t done = 0; done < turn->derivatives[1]; done++)
        apply_generator(turn, x);
    for (int64_t m = 0; m <= l; m++) {
        double complex sum = 0;
        for (int64_t k = 0; k <= 2 * l; k++)
            sum += turn->matrix[(l - m) * (2 * l + 1) + k] * x[k];
        sum *= about_z(turn, 2, m) * gradient_weight(job, m);
        const int64_t at = coefficient_index(&job->modes, set, l, m);
        store_real(job->output, job->precision, at, creal(sum));
        store_real(job->output, job->precision, at + 1, m ? cimag(sum) : 0);
    }
}

/* The gradient is the inverse rotation. */
static rotation read_angles(const spi_rotation *job) {
    rotation turn = {.job = job, .slope = job->gradient ? -1 : 1};
    for (int which = 0; which < 3; which++) {
        const int given = job->gradient ? 2 - which : which;
        const double more =
            job->more_angles ? load_real(job->more_angles, job->angle_dtype, given) : 0;
        turn.angles[which] = turn.slope * (job->angles[given] + more);
        turn.derivatives[which] = job->derivatives[given];
    }
    turn.cosine = cos(turn.angles[1] / 2);
    turn.sine = sin(turn.angles[1] / 2);
    return turn;
}

geodet_status sphere_rotate(const spi_rotation *job, const spi_call *call) {
    const int64_t side = 2 * job->modes.lmax + 1;
    double *matrices[2] = {call->workspace, (double *)call->workspace + side * side};
    double *roots = matrices[1] + side * side;
    for (int64_t i = 0; i < side; i++)
        roots[i] = sqrt((double)i);
    rotation turn = read_angles(job);
    turn.roots = roots;
    matrices[0][0] = 1;
    const int64_t unit = job->precision == GEODET_FLOAT32 ? 8 : 16;
    memset(job->output, 0, (size_t)(job->batch * job->modes.count * unit));
    spi_call quiet = *call;
    quiet.progress = NULL;
    for (turn.n = 0; turn.n < side; turn.n++) {
        turn.older = matrices[(turn.n + 1) % 2];
        turn.matrix = matrices[turn.n % 2];
        const double elements = (double)(turn.n * turn.n);
        const task_loop rows = {
            .task = raise_row, .shared = &turn, .count = turn.n + 1, .operations = 20 * elements};
        const task_loop sets = {.task = rotate_degree,
                                .shared = &turn,
                                .count = job->batch,
                                .scratch_bytes = side * (int64_t)sizeof(double complex),
                                .operations = 4 * elements * (double)job->batch};
        if (turn.n > 0)
            SPI_TRY(run_tasks(&rows, &quiet));
        if (turn.n % 2 == 0)
            SPI_TRY(run_tasks(&sets, &quiet));
        if (call->progress)
            call->progress(call->progress_user, pow((double)(turn.n + 1) / (double)side, 3));
    }
    return GEODET_OK;
}

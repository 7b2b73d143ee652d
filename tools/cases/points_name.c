/* points/TASK/SHAPE/CLOUDSxROWS[/kK]/f32|f64[/qQUERIES][/rRADIUS][/2d|/dD][/cosine][/ragged]
 *                              [/others][/i32][/indexed], in that order.
 * A SHAPE of @NAME is a scan. */
#include "points.h"
#include "words.h"

#include <math.h>

/* In the order of points_task. */
static const char *const tasks[] = {"knn",    "ball", "within-count", "within", "farthest",
                                    "voxels", NULL};

static bool is_consistent(const points_problem *p) {
    const bool searches = p->task < POINTS_FARTHEST;
    if (searches ? p->queries && p->others : p->queries || p->cosine)
        return false;
    switch (p->task) {
    case POINTS_KNN:
    case POINTS_BALL:
        return p->k > 0;
    case POINTS_FARTHEST:
        return p->k > 0 && !p->radius && !p->indexed;
    case POINTS_VOXELS:
        return p->k < 0 && p->radius && !p->indexed;
    default:
        return !p->indexed;
    }
}

bool points_problem_parse(const char *text, points_problem *problem) {
    const int task = take_word(&text, "points") ? take_choice(&text, tasks) : -1;
    if (task < 0 || *text++ != '/')
        return false;
    points_problem p = {.task = (points_task)task, .k = -1, .dims = 3};
    int length = 0;
    if (sscanf(text, "@%63[A-Za-z0-9_-]%n", p.scan, &length) == 1)
        text += length;
    while (!*p.scan && point_shapes[p.shape] && !take_word(&text, point_shapes[p.shape]))
        p.shape++;
    if (!point_shapes[p.shape] || !take_number(&text, "/", &p.clouds) ||
        !take_number(&text, "x", &p.rows))
        return false;
    (void)take_number(&text, "/k", &p.k);
    int64_t bits = 0;
    (void)take_number(&text, "/f", &bits);
    p.precision = bits == 32 ? GEODET_FLOAT32 : GEODET_FLOAT64;
    (void)take_number(&text, "/q", &p.queries);
    (void)take_number(&text, "/r", &p.radius);
    if (take_word(&text, "/2d"))
        p.dims = 2;
    else
        (void)take_number(&text, "/d", &p.dims);
    p.cosine = take_word(&text, "/cosine");
    p.ragged = take_word(&text, "/ragged");
    p.others = take_word(&text, "/others");
    p.narrow = take_word(&text, "/i32");
    p.indexed = take_word(&text, "/indexed");
    *problem = p;
    return !*text && (bits == 32 || bits == 64) && is_consistent(&p) && p.dims > 0 &&
           p.dims <= (*p.scan ? 3 : 65536) && p.clouds * p.rows <= INT32_MAX &&
           p.clouds * p.queries <= INT32_MAX;
}

/* How often the reference reads each point. A sort's comparisons count as so many. */
static int64_t passes_of(const points_problem *p) {
    if (p->task == POINTS_VOXELS)
        return 200;
    return p->task == POINTS_FARTHEST ? p->rows / p->k : p->queries ? p->queries : p->rows;
}

bool points_case_parse(const char *text, test_case *entry) {
    points_problem p;
    if (!points_problem_parse(text, &p) ||
        snprintf(entry->name, sizeof entry->name, "%s", text) >= (int)sizeof entry->name)
        return false;
    entry->lacks_data = *p.scan && !points_scan_exists(p.scan);
    entry->cost = 3e-9 * fmax(1, (double)p.dims / 3) * (double)p.clouds * (double)p.rows *
                  (double)passes_of(&p);
    entry->size = entry->cost <= 0.01 ? CASE_SMALL : entry->cost <= 0.25 ? CASE_MEDIUM : CASE_LARGE;
    return true;
}

/* points/knn|farthest/SHAPE/CLOUDSxROWS/kK/f32|f64[/qQUERIES][/rRADIUS][/2d][/ragged][/others]
 *                                                 [/i32][/indexed], in that order.
 * A SHAPE of @NAME is a scan. */
#include "points.h"
#include "words.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const case_row points_rows[] = {
    {"points/knn/{room,lattice,twins,outliers,line,spot,clusters,special}/2x1100/k{5,16}/f32",
     false},
    {"points/knn/{room,lattice,special}/1x1200/k9/f64{,/2d}", false},
    {"points/knn/{room,lattice}/7x40/k{1,8,33}/f{32,64}/ragged/others/i32", false},
    {"points/knn/{room,special}/4x1100/k{3,32}/f32/q50/r700/ragged{,/indexed}", false},
    {"points/knn/lattice/3x200/k30/f{32,64}/r{1000,1001}/2d/indexed", false},
    {"points/knn/room/{0x5,1x0,1x1,3x2}/k4/f32{,/q3}{,/indexed}", false},
    {"points/knn/room/2x16/k3/f32{,/q5/indexed}", false},
    {"points/knn/{room,spot}/1x1100/k1024/f32/q3", false},
    {"points/knn/room/2000x3/k2/f32/ragged", false},
    {"points/knn/{room,lattice,twins,outliers,line,spot,clusters,special}/1x40000/k16/f{32,64}",
     false},
    {"points/knn/{room,clusters}/3x35000/k{40,1024}/f32/q300/ragged", false},
    {"points/knn/room/1x1200000/k5/f32/q200/2d/indexed", false},

    {"points/farthest/{room,lattice,twins,outliers,line,spot,clusters,special}/1x1100/k30/f32",
     false},
    {"points/farthest/{lattice,spot,special}/4x70/k1/f{32,64}/ragged{,/others/i32}", false},
    {"points/farthest/{room,lattice}/2x1100/k50/f64/2d/others", false},
    {"points/farthest/{twins,special}/1x1100/k1/f32", false},
    {"points/farthest/scales/{3x60/k1,1x1100/k30}/f{32,64}", false},
    {"points/knn/scales/2x90/k{3,40}/f{32,64}{,/q20/r700,/2d/others/i32}", false},
    {"points/knn/scales/1x1100/k9/f32{,/indexed}", false},
    {"points/farthest/room/{0x5,1x0,1x1}/k1/f32", false},
    {"points/farthest/{room,lattice,twins,outliers,line,spot,clusters,special}/2x20000/k4/f{32,64}",
     false},
    {"points/farthest/room/2x16/k4/f32", false},
    {"points/farthest/room/1x300000/k500/f32", false},

    {"points/knn/{@room_scan1/1x112586,@samp11-utm/1x38010}/k16/f32", false},
    {"points/farthest/{@room_scan1/1x112586,@samp11-utm/1x38010}/k4/f32", false},

    {"points/knn/room/{4x80000,32x1024}/k16/f32", true},
    {"points/farthest/room/{4x80000,32x1024}/k4/f32", true},
    {NULL, false},
};

bool points_problem_parse(const char *text, points_problem *problem) {
    points_problem p = {.samples = take_word(&text, "points/farthest")};
    if ((!p.samples && !take_word(&text, "points/knn")) || *text++ != '/')
        return false;
    int length = 0;
    if (sscanf(text, "@%63[A-Za-z0-9_-]%n", p.scan, &length) == 1)
        text += length;
    while (!*p.scan && point_shapes[p.shape] && !take_word(&text, point_shapes[p.shape]))
        p.shape++;
    int64_t bits = 0;
    if (!point_shapes[p.shape] || !take_number(&text, "/", &p.clouds) ||
        !take_number(&text, "x", &p.rows) || !take_number(&text, "/k", &p.k) ||
        !take_number(&text, "/f", &bits))
        return false;
    p.precision = bits == 32 ? GEODET_FLOAT32 : GEODET_FLOAT64;
    (void)take_number(&text, "/q", &p.queries);
    (void)take_number(&text, "/r", &p.radius);
    p.flat = take_word(&text, "/2d");
    p.ragged = take_word(&text, "/ragged");
    p.others = take_word(&text, "/others");
    p.narrow = take_word(&text, "/i32");
    p.indexed = take_word(&text, "/indexed");
    *problem = p;
    const bool consistent =
        p.samples ? !p.queries && !p.radius && !p.indexed : !(p.queries && p.others);
    return !*text && (bits == 32 || bits == 64) && p.k > 0 && consistent &&
           p.clouds * p.rows <= INT32_MAX && p.clouds * p.queries <= INT32_MAX;
}

bool points_case_parse(const char *text, test_case *entry) {
    points_problem p;
    if (!points_problem_parse(text, &p) ||
        snprintf(entry->name, sizeof entry->name, "%s", text) >= (int)sizeof entry->name)
        return false;
    const int64_t passes = p.samples ? p.rows / p.k : p.queries ? p.queries : p.rows;
    entry->lacks_data = *p.scan && !points_scan_exists(p.scan);
    entry->cost = 3e-9 * (double)p.clouds * (double)p.rows * (double)passes;
    entry->size = entry->cost <= 0.01 ? CASE_SMALL : entry->cost <= 0.25 ? CASE_MEDIUM : CASE_LARGE;
    return true;
}

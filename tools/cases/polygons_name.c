/* polygons/label|count|pairs|join/SHAPE/POLYGONSxCORNERS/pPOINTS/f32|f64[/PLACEMENT][/mixed]
 *                                                        [/grow][/intersects][/i32]
 * polygons/measure|holes/SHAPE/POLYGONSxCORNERS/f32|f64[/PLACEMENT][/i32] */
#include "polygons.h"

#define SHAPES "{cells,lattice,holes,touching,sizes,equal,extreme}"
#define CROWDS "{sieve,strips,slanted,bullseye,bands,scattered}"

const case_row polygons_rows[] = {
    {"polygons/{label,count,pairs}/" SHAPES "/12x8/p150/f64", false},
    {"polygons/{count,pairs}/" SHAPES "/12x8/p150/f32/intersects/i32", false},
    {"polygons/count/" SHAPES "/12x8/p150/f{32,64}/grow", false},
    {"polygons/{label,pairs}/{lattice,sizes}/12x5/p150/f32/mixed/grow/intersects/i32", false},
    {"polygons/count/{cells,lattice}/9x3/p150/f64/{far,huge,tiny,subnormal}{,/grow}", false},
    {"polygons/count/{cells,extreme}/9x3/p150/f{32,64}/mixed/intersects", false},
    {"polygons/count/lattice/9x4/p150/f32/{far,huge,subnormal}/intersects", false},
    {"polygons/{label,count,pairs}/cells/{0x3/p5,3x3/p0,1x3/p1}/f32", false},
    {"polygons/{label,pairs}/{equal,sizes}/300x4/p40/f32", false},
    {"polygons/{count,pairs}/holes/6x150/p100/f32{,/grow}", false},
    {"polygons/count/{coast,cells}/1x5000/p60/f64{,/grow}", false},
    {"polygons/join/cells/{5x5/p16,40x13/p200}/f32/grow", false},
    {"polygons/count/slide/40x13/p3000/f32", false},
    {"polygons/{label,pairs}/" SHAPES "/20x4/p7000/f64/grow", false},
    {"polygons/count/{cells,holes}/5x70/p3000/f64/{far,huge,tiny}/grow", false},
    {"polygons/pairs/{coast,cells}/1x100000/p40/f{32/grow,64/intersects}", false},
    {"polygons/count/{holes,touching,lattice}/2x5000/p60/f64/grow", false},
    {"polygons/{label,count,pairs}/{equal,sizes}/3000x4/p60/f32", false},
    {"polygons/pairs/cells/2x3/p150000/f32", false},
    {"polygons/{label,count,pairs}/" SHAPES "/500x8/p7000/f{32/grow/intersects,64}", false},
    {"polygons/count/{cells,lattice,holes}/60x70/p7000/f{32,64}/{far,huge,subnormal}/grow", false},
    {"polygons/{label,count,pairs}/{equal,sizes}/5000x4/p2000/f32", false},
    {"polygons/{label,count,pairs}/{cells,holes,sizes}/3000x13/p10000/f32", false},
    {"polygons/count/{coast,holes}/3x100000/p2000/f64{,/grow}", false},

    {"polygons/measure/" SHAPES "/13x8/f{32,64}", false},
    {"polygons/measure/{holes,lattice}/13x3/f64/{far,huge,tiny,subnormal}/i32", false},
    {"polygons/measure/cells/{0x3,1x3}/f32", false},
    {"polygons/measure/{holes,touching}/6x{4,152}/f32", false},
    {"polygons/measure/" SHAPES "/3000x13/f{32,64}", false},
    {"polygons/measure/{coast,holes}/2x100000/f64", false},
    {"polygons/measure/touching/6x800/f64", false},
    {"polygons/holes/" SHAPES "/13x8/f32", false},

    {"polygons/{label,count,pairs}/stubs/30x4/p150/f{32/grow,64/intersects}", false},
    {"polygons/{measure,holes}/stubs/{1,30}x4/f{32,64}", false},

    {"polygons/{label,count,pairs}/" CROWDS "/300x4/p60/f{32/grow,64/intersects}", false},
    {"polygons/pairs/" CROWDS "/300x4/p60/f64/{far,huge,tiny}/grow", false},
    {"polygons/{measure,holes}/" CROWDS "/150x5/f{32,64}", false},
    {"polygons/{label,count,pairs}/" CROWDS "/1000x12/p1000/f{32/mixed,64/grow}", false},
    {"polygons/pairs/{lattice,touching,extreme,stubs}/1500x4/p300/f64{,/grow}", false},
    {"polygons/measure/{sieve,bullseye}/400x70/f64", false},

    {"polygons/join/slide/100000x13/p10000000/f32", true},
    {"polygons/join/slide/1000000x13/p100000000/f32", true},
    {"polygons/measure/slide/1000000x13/f32", true},
    {NULL, false},
};

bool polygons_problem_parse(const char *text, polygons_problem *problem) {
    static const char *const tasks[] = {"label",   "count", "pairs", "join",
                                        "measure", "holes", NULL};
    name_reader name = {text, false};
    name.bad = !take_word(&name.rest, "polygons");
    polygons_problem p = {.task = (polygons_task)name_choice(&name, tasks)};
    const bool joins = p.task < TASK_MEASURE;
    p.shape = name_choice(&name, outline_shapes);
    p.polygons = name_number(&name, "/");
    p.corners = name_number(&name, "x");
    p.points = joins ? name_number(&name, "/p") : 0;
    p.precision = name_precision(&name);
    p.placement = take_choice(&name.rest, outline_placements);
    p.mixed = joins && take_word(&name.rest, "/mixed");
    p.grows = joins && take_word(&name.rest, "/grow");
    p.intersects = joins && take_word(&name.rest, "/intersects");
    p.narrow = take_word(&name.rest, "/i32");
    *problem = p;
    return !name.bad && !*name.rest && p.corners >= 3 &&
           p.polygons * (p.corners + 1) <= INT32_MAX / 5 - 40 * (p.corners + 1);
}

bool polygons_case_parse(const char *text, test_case *entry) {
    polygons_problem p;
    if (!polygons_problem_parse(text, &p))
        return false;
    const double vertices = (double)p.polygons * (double)p.corners;
    const double cost = vertices * (p.task >= TASK_MEASURE ? 3e-8 : 1e-8 * (double)p.points);
    return plane_case_describe(text, cost, vertices + (double)p.points, entry);
}

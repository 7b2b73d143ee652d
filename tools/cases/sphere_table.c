#include "sphere.h"

#define BOTH_WAYS "sphere/{synthesis,adjoint}/"
#define ANALYSIS "sphere/analysis/"
#define TIMED "sphere/{analysis,synthesis}/"

const case_row sphere_rows[] = {
    /* Grids, odd ones too, at band limits from far below to far above what they resolve. */
    {BOTH_WAYS "n{1,2,3,5,8,13,16,32,33}/l3n-1/b1/f{64,32}", false},
    {BOTH_WAYS "n{1,5,16}/l{0,1}/b1/f64", false},
    {BOTH_WAYS "n{2,13}/l{0,1}/b5/f32", false},
    {BOTH_WAYS "n{3,32}/l{1n,2n,4n}/b2/f64", false},
    {BOTH_WAYS "n{1,8,33}/l4n/b4/f32", false},
    {BOTH_WAYS "n2/l100/b{1,5}/f{64,32}", false},
    {BOTH_WAYS "n3/l700/b1/f64", false},
    {BOTH_WAYS "n{48,64,96,127,128}/l3n-1/b1/f64", false},
    {BOTH_WAYS "n{48,96,127}/l4n/b5/f32", false},
    {BOTH_WAYS "n{64,256}/l{0,1n}/b3/f32", false},
    {BOTH_WAYS "n256/l2n/b1/f64", false},

    /* Batches on both sides of every tile size. */
    {BOTH_WAYS "n8/l2n/b{0,2,3,4,5,8,17,73}/f{64,32}", false},
    {BOTH_WAYS "n3/l3n-1/b256/f{64,32}", false},
    {BOTH_WAYS "n33/l3n-1/b{8,17}/f{64,32}", false},
    {BOTH_WAYS "n64/l2n/b{17,73}/f64", false},

    /* mmax, layouts, alignment and the table budget, with few maps and with many. */
    {BOTH_WAYS "n13/l30/m{0,7}/b{1,5}/f64", false},
    {BOTH_WAYS "n16/l47/m20/b{2,8}/f32/dense", false},
    {BOTH_WAYS "n5/l14/b{3,17}/f{64,32}/dense", false},
    {BOTH_WAYS "n13/l2n/b{1,5}/f{64,32}/unaligned", false},
    {BOTH_WAYS "n2/l2n/b1/f32/table0", false},
    {BOTH_WAYS "n16/l2n/b{1,8}/f{64,32}/table0", false},
    {BOTH_WAYS "n32/l2n/b{4,9}/f32/table{80000,200000}", false},
    {BOTH_WAYS "n127/l2n/m100/b5/f{64,32}/dense/table0/unaligned", false},

    {ANALYSIS "n{1,5,16}/l2n/b{1,5}/f{64,32}/i{0,3}", false},
    {ANALYSIS "n{2,13,32}/l2n/b2/f{64,32}/i{0,1}/ringweights", false},
    {ANALYSIS "n8/l3n-1/b{3,8}/f{64,32}/i{0,3}/{mask,masks}", false},
    {ANALYSIS "n8/l{0,1,4n}/b1/f64/i1", false},
    {ANALYSIS "n8/l2n/b0/f32/i1/masks", false},
    {ANALYSIS "n5/l14/m6/b{1,17}/f{64,32}/dense/i1/ringweights/mask/table0/unaligned", false},
    {ANALYSIS "n64/l3n-1/b{1,4}/f{64,32}/i3/ringweights/masks", false},

    {BOTH_WAYS "n5/l14/b{1,5}/f{64,32}/{nophase,gradient}", false},
    {ANALYSIS "n5/l14/b{1,5}/f{64,32}/i{0,2}/gradient", false},
    {ANALYSIS "n8/l2n/m9/b{2,8}/f{64,32}/dense/i{0,3}/ringweights/masks/nophase/gradient", false},
    {ANALYSIS "n128/l2n/b{1,17}/f32/dense/i1/mask/gradient", false},

    /* The default, in two levels. */
    {ANALYSIS "n{2,5}/l{3n-1,4n}/b{1,9}/f{64,32}/idefault{,/gradient}", false},
    {ANALYSIS "n4/nest/l3n-1/m{5,10}/s2/b2/f{64,32}/dense/idefault/ringweights/masks{,/gradient}",
     false},
    {ANALYSIS "n{64,512}/l3n-1/b1/f{64,32}/idefault{,/table0/gradient}", false},

    /* Iterations on the rings: over several blocks of them, at bands far below and above the
     * grid's, with each spin, and in more than one go. */
    {ANALYSIS "n{17,40}/l{0,3,3n-1}{,/m0}{,/s1,/s2}/b1/f{64,32}/i2", false},
    {ANALYSIS "n17/l{2n,4n}{,/s1,/s2,/s3}/b{1,3}/f{64,32}/i3{,/gradient}", false},
    {ANALYSIS "n{3,70}/l{31,32,40}/s32/b1/f{64,32}/i1", false},
    {ANALYSIS "n9/l{1n,3n-1}/b2/f{64,32}/i{4,5,10,40}{,/mask/gradient}", false},
    {ANALYSIS "n{33,100}/l3n-1{,/s1,/s2}/b{1,5}/f{64,32}/idefault{,/gradient}", false},
    {ANALYSIS "n{64,256}/l3n-1{,/s2}/b17/f32/i{3,default}", false},
    {ANALYSIS "n512/l3n-1/s2/b1/f{64,32}/idefault", false},
    /* Where the high orders settle early. */
    {ANALYSIS "n{90,270}/l{2n,3n-1}{,/s2}/b1/f{64,32}/idefault{,/gradient,/ringweights}", false},
    {ANALYSIS "n{90,270}/l2n{,/s32}/b1/f{64,32}/i4{,/gradient}", false},
    {ANALYSIS "n1025/l{20,1n}{,/s2}/b1/f{64,32}/i3", false},

    /* Short rings that drop orders. */
    {"sphere/{synthesis,adjoint,analysis}/n{1,5}/l4n-2/b{1,9}/f{64,32}/drop{,/gradient}", false},
    {BOTH_WAYS "{n4,gauss6x8,lobatto7x9}/l14/s1/b{1,5}/f{64,32}/dense/drop", false},
    {ANALYSIS "n4/l11/b2/f64/i2/drop{,/gradient}", false},
    {BOTH_WAYS "n{33,128}/l4n-2/m2n/b{1,4,17}/f{64,32}/dense/nophase/drop", false},

    /* Spins, with few fields and with many. */
    {BOTH_WAYS "n{1,5,8}/l3n-1/s{1,2,3,4}/b1/f64", false},
    {BOTH_WAYS "n4/l{0,1,2,40}/s{2,7}/b{1,3}/f32", false},
    {BOTH_WAYS "n3/l40/s32/b1/f64", false},
    {BOTH_WAYS "n5/l14/m{0,1,6}/s2/b{2,9}/f64/dense/table0/unaligned/nophase", false},
    {ANALYSIS "n4/l2n/s{1,2}/b{1,5}/f{64,32}/i2/{mask,masks}{,/gradient}", false},
    {BOTH_WAYS "n{48,127}/l3n-1/s{1,2}/b{1,17}/f{64,32}", false},
    {BOTH_WAYS "gauss16x64/l1200/m5{,/s2}/b1/f{64,32}{,/dense}", false},
    {BOTH_WAYS "n{256,512}/l3n-1/s{2,4}/b1/f{64,32}", false},

    /* Other grids: with and without poles and an equator, and every way to transform a ring. */
    {BOTH_WAYS "{gauss,lobatto,equiangular,midpoint}{8x16,9x18}/l7{,/s2}/b1/f64", false},
    {BOTH_WAYS
     "equiangular{2x1,2x2,3x7,4x9,5x14,5x25,4x144,3x160,3x180,3x240,2x384}/l12/b3/f{64,32}",
     false},
    {BOTH_WAYS "{gauss1x3,gauss6x7,lobatto7x30}/l20/s{1,3}/b3/f32/unaligned", false},
    {BOTH_WAYS "{equiangular2x5,lobatto4x9}/l20{,/s1,/s2}/b{1,5}/f64", false},
    {BOTH_WAYS "{equiangular3x7,lobatto9x7}/l2048/m3{,/s1,/s2}/b{1,3}/f64", false},
    {BOTH_WAYS "{equiangular3x7,lobatto9x7}/l2048{,/s1}/b1/f64", false},
    {ANALYSIS "gauss9x18/l8{,/s1}/b2/f64/i{0,1}/mask{,/gradient}", false},
    {BOTH_WAYS "{gauss,equiangular}{128x256,181x360,200x401,130x364}/l127{,/s1}/b{1,5}/f{64,32}",
     false},
    {BOTH_WAYS "{gauss,lobatto,equiangular,midpoint}1025x2050/l1023{,/s2}/b1/f64", false},

    /* Above the band that the weights integrate, with and without an opposite meridian. */
    {ANALYSIS "{equiangular,midpoint}{9x16,8x15}/l6{,/s1}/b2/f64/idefault{,/masks/gradient}",
     false},
    {ANALYSIS "{equiangular2x1,midpoint1x2,equiangular7x14}/l5/b17/f32/idefault/mask/unaligned",
     false},
    {ANALYSIS "{equiangular73x144,midpoint94x191}/l71{,/s2}/b{1,19}/f{64,32}/idefault{,/gradient}",
     false},
    {ANALYSIS "equiangular721x1440/l719/b3/f{64,32}/idefault", false},

    /* Reduced grids: rings of any lengths, in any order, and too long for shared memory. */
    {BOTH_WAYS
     "{octahedral1,octahedral8,reduced9x22,ragged12x40,lopsided2x9,lopsided7x30}/l7{,/s2}/b1/f64",
     false},
    {BOTH_WAYS "{octahedral5,ragged11x24,lopsided8x24}/l15/b{1,5}/f32{,/drop,/unaligned}", false},
    {ANALYSIS "{octahedral6,lopsided9x40}/l5/s1/b2/f{64,32}/i{0,1}/masks{,/gradient}", false},
    {"sphere/{regrid,winds,slopes,divergence,fit}/octahedral4/l3/s1/b1/f64/table0", false},
    {BOTH_WAYS "{octahedral96,octahedral112,reduced150x301,lopsided70x300}/l95/b{7,9}/f{64,32}",
     false},
    {BOTH_WAYS "{ragged8x2000,lopsided5x9000}/l40/b11/f{64,32}", false},
    {BOTH_WAYS "octahedral640/l639{,/s1}/b{1,5}/f32", false},

    {BOTH_WAYS "n{1,4}/{nest,xy-n-e}/l2n{,/s2}/b2/f32", false},
    {ANALYSIS "n{4,64}/{nest,xy-w-s}/l2n/b3/f{64,32}/i1/masks{,/gradient}", false},

    {"sphere/{regrid,winds,slopes,divergence}/{gauss4x8/l3,n16/l2n}/s1/b1/f{64,32}", false},
    {"sphere/fit/n{2,16}/l2n/b1/f{64,32}/i1/masks{,/gradient}", false},

    {"sphere/{power,cross}/l20/b2/f{64,32}/pol{,/dense}", false},
    {"sphere/{power,cross}/l{0,1,100}/b3/f{64,32}", false},
    {"sphere/{power,cross}/l40/m{0,17}/b1/f64{,/dense}", false},
    {"sphere/{power,cross}/l33/b{0,73}/f32/dense/unaligned", false},
    {"sphere/{power,cross}/l2048/b2/f{64,32}", false},

    {BOTH_WAYS "n256/l3n-1/b17/f{64,32}", false},
    {BOTH_WAYS "n384/l3n-1/b{2,5}/f{64,32}", false},
    {BOTH_WAYS "n512/l4n/b1/f64", false},
    {BOTH_WAYS "n512/l2n/b8/f32{,/table0}", false},
    {BOTH_WAYS "n1024/l2n/b1/f32", false},
    {BOTH_WAYS "n1024/l2n/b4/f64", false},
    {ANALYSIS "n512/l3n-1/b1/f{64,32}/i3/ringweights/mask", false},

    /* The first grids whose rings are too long for a GPU's shared memory. */
    {BOTH_WAYS "n1025/l3n-1/b1/f64", false},
    {BOTH_WAYS "n1025/l100/b5/f64", false},
    {BOTH_WAYS "n2048/l1n/m500/b1/f32", false},
    {BOTH_WAYS "n2049/l300/b1/f32", false},
    {"sphere/synthesis/n2048/l4n/b1/f64", false},

    {TIMED "n32/l2n/b8/f32", true},
    {TIMED "n64/l2n/b256/f32", true},
    {TIMED "n{128,256}/l2n/b64/f32", true},
    {TIMED "n512/l2n/b1/f{32,64}", true},
    {TIMED "n{1024,2048}/l2n/b1/f64", true},
    {TIMED "n2048/l2n/s2/b1/f64", true},
    {TIMED "equiangular721x1440/l360/b73/f32", true},
    {TIMED "octahedral640/l639/b32/f32", true},
    {NULL, false},
};

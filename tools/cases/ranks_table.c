#include "ranks.h"

#define TILE "ranks/tile/"
#define COMBINE "ranks/combine/"
#define SPREAD "ranks/spread/"
#define EVERY_KIND "{sum,mean,min,max}/{f32,f64,f16,bf16,i32,i64}/"

const case_row tile_rows[] = {
    /* PyTorch's cases, with its fills and with inputs that differ by rank and position. */
    {TILE "sum/{f32,f16,bf16}/{32x32,128x128,512x512}/{all,half}/in2048{/rankfill,}", false},

    {TILE EVERY_KIND "33x47/reversed/special", false},

    /* One root, down to fewer elements than ranks. */
    {TILE "sum/{f32,bf16}/128x128/{first,last}", false},
    {TILE "mean/{f64,i32}/{1x1,257x1}/last", false},
    {TILE "sum/f32/16x2/{last,reversed,all/plan}", false},
    {TILE "sum/f32/{0x8,8x0}/all", false},

    /* Tiles that need no packing, tiles of many shapes and strides, and several rounds. */
    {TILE "sum/f32/64x96/{half,last}/packed{,/inplace}", false},
    {TILE "mean/{f16,i64}/37x129/all/ragged{,/inplace}", false},
    {TILE "sum/bf16/101x103/{half,last}/scratch16384{,/ragged/inplace}", false},
    {TILE "sum/f64/3x5000/reversed/scratch100000/noworkspace", false},

    {TILE "sum/{f32,bf16}/65x63/{all,first}/plan", false},
    {TILE "max/f16/101x103/half/scratch16384/ragged/inplace/plan", false},

    {TILE "sum/{f32,f64,f16,bf16,i32,i64}/33x47/all/fast", false},
    {TILE "{mean,min,max}/bf16/101x103/last/scratch16384/inplace/plan/fast", false},
    {NULL, false},
};

const case_row combine_rows[] = {
    {COMBINE EVERY_KIND "{33x47/k3,16x64/k8}/special", false},
    {COMBINE "mean/{f32,bf16}/5x264/k{1,2,17,70}", false},
    {COMBINE "sum/{f32,bf16}/4096x4096/k8", true},
    {NULL, false},
};

const case_row spread_rows[] = {
    {SPREAD "analysis/n4/l7/b1/f32/i1", false},
    {SPREAD "{synthesis,adjoint}/n8/l3n-1/b1/f{64,32}", false},
    {SPREAD "{synthesis,adjoint}/n13/l2n/m20/b5/f{64,32}/dense", false},
    {SPREAD "analysis/n16/l2n/b1/f64/dense/i2/mask", false},
    {SPREAD "analysis/n16/l2n/b6/f32/i2/ringweights/masks", false},
    {SPREAD "synthesis/n8/l2n/b2/f64/nophase/gradient", false},
    {SPREAD "analysis/n8/l2n/b5/f32/dense/i1/masks/gradient", false},
    {SPREAD "{synthesis,adjoint}/n6/l15/s2/b{1,3}/f64", false},
    {SPREAD "analysis/{gauss16x30,equiangular17x33}/l9/s1/b2/f32/dense/i1/masks", false},
    {SPREAD "{synthesis,analysis}/{octahedral8,ragged15x40,lopsided15x40}/l9/s1/b2/f32", false},
    {SPREAD "{synthesis,adjoint}/{ragged16x150,lopsided16x20}/l20/b1/f64{,/drop}", false},
    {SPREAD "analysis/n8/l3n-1/b2/f{64,32}{,/dense}/idefault/mask{,/gradient}", false},
    {SPREAD "analysis/{equiangular17x32,midpoint16x31}/l15/b{1,7}/f64/idefault{,/mask/gradient}",
     false},
    {SPREAD "{synthesis,adjoint}/n8/l4n-2/m2n/b2/f32/drop", false},
    {SPREAD "analysis/{n40/l3n-1/s2,n90/l3n-1}/b1/f{64,32}/idefault{,/gradient}", false},
    {SPREAD "{synthesis,adjoint}/n64/l400/s1/b1/f64", false},
    {SPREAD "synthesis/n128/l2n/b1/f64", false},
    {SPREAD "analysis/n128/l2n/b1/f32/i1/mask", false},
    {NULL, false},
};

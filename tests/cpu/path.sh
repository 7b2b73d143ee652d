#!/usr/bin/env bash
# The transforms, and points in many dimensions, on one path.
# Arguments: the program, the path, and the processor's flags for it.
set -euo pipefail
geodet=$1
export GEODET_CPU_PATH=$2

for flag in "${@:3}"; do
    grep -qw "$flag" /proc/cpuinfo && continue
    refusal=$("$geodet" diff --backend cpu --require sphere/adjoint/n1/l2/b1/f64) && exit 1
    grep -F "GEODET_CPU_PATH is \"$2\"" <<<"$refusal"
    echo "skipped: the processor lacks $flag"
    exit 77
done

check() { "$geodet" diff --backend cpu --require "$@" | grep -v '^pass '; }

check --size small sphere/{synthesis,adjoint,analysis}/
# The products that bound a distance, and the sums that rank what they leave.
check --size medium points/{knn/{room,clusters,corners}/2x300/k9,\
within/special/1x300,farthest/twins/1x300/k3}/f{32,64}/d33
# Several blocks of rings, functions that start too small for float64, poles at a high degree, and
# full vectors of fields in either layout.
check --size large sphere/{synthesis,adjoint}/{n127/l380/b1/f64,n20/l900{,/s2}/b1/f64,\
n48/l143{,/s1}/b7/f{64,32},n3/l700/b7/f{64,32},equiangular3x7/l2048/m2/s1/b1/f64,\
lobatto9x45/l20{,/s1,/s2}/b17/f{64,32}{,/dense/nophase},equiangular130x364/l127/b7/f32}
# Iterations over many blocks, and a spin whose functions are listed for several spans of orders.
check --size large sphere/analysis/n37/l110{,/s2,/s17}/b{1,7}/f{64,32}/idefault{,/gradient}
OMP_NUM_THREADS=1 check --ranks 3 ranks/spread/{synthesis,adjoint}/n13/l26/{m20,s2}/b{1,17}/f{64,32}

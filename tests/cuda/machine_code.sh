#!/usr/bin/env bash
# Usage: machine_code.sh CUOBJDUMP PLUGIN
# Lists the kernels whose compiled code breaks a rule:
# - Only the ring stage's may let the next one start early; cub_in_order.cuh says why.
# - None may have a warp's reduction under a predicate; warp.cuh says why.
set -euo pipefail
if [[ ! -x $1 ]]; then
    echo "skipped: the toolkit has no cuobjdump"
    exit 77
fi
"$1" -sass "$2" | awk '
    /Function :/ { name = $3 }
    /PREEXIT/ && name !~ /transform_rings|transform_smooth/ { print "starts early: " name; wrong = 1 }
    /@!?U?P[0-9]+ +C?REDUX/ { print "reduces under a predicate: " name; wrong = 1 }
    END { exit wrong || name == "" }'

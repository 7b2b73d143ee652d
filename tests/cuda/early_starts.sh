#!/usr/bin/env bash
# Usage: early_starts.sh CUOBJDUMP PLUGIN
# Only the ring stage's kernels may let the next one start early; cub_in_order.cuh says why.
set -euo pipefail
if [[ ! -x $1 ]]; then
    echo "skipped: the toolkit has no cuobjdump"
    exit 77
fi
starters=$("$1" -sass "$2" | awk '/Function :/ { name = $3 } /PREEXIT/ { print name }')
if [[ -z $starters ]]; then
    echo "skipped: no kernel is built for compute capability 9.0 or later"
    exit 77
fi
! grep -v 'transform_rings\|transform_smooth' <<<"$starters"

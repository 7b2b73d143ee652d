# Neighbours and samples of real scans. Arguments: the back end, a filter, and its number of cases.
source "$(dirname "$0")/lib.sh"
needs_backend "$1"
GEODET_TEST_DATA='' refuses 'cannot read clouds/absent.xyz.f32' diff --backend "$1" \
    points/knn/@absent/1x5/k1/f32
[[ -n ${GEODET_TEST_DATA:-} ]] || skip "GEODET_TEST_DATA is not set"

succeeds geodet diff --backend "$1" --require --size large "$2"
equal "$(tail -n 1 "$out")" "$3 passed, 0 failed, 0 skipped"

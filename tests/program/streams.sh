# `diff --streams` passes on a sound back end, and finds a fault that needs two calls at once.
# Arguments: a back end, and the faulty plug-in's folder.
source "$(dirname "$0")/lib.sh"
needs_backend "$1"

succeeds geodet diff --backend "$1" --require --streams 4 --seconds 2 --size small --json
needs_command jq
equal "$(jq '[.. | objects | select(.runs > 1).name | split("/")[0]] | unique | length >= 7' "$out")" true

export LD_LIBRARY_PATH=$2 GEODET_TEST_FAULT=race
search=points/knn/room/1x600/k4/f32/i32
succeeds geodet diff --backend faulty --streams 1 --seconds 1 "$search"
fails geodet diff --backend faulty --streams 4 --seconds 60 "$search"
holds "$out" "replay: geodet diff --streams 4 --seconds 60 --backend faulty --require $search"
holds "$out" "^FAIL .* verdict: (unstable|gross)$"

fails geodet diff --seconds 1
holds "$err" "seconds needs --streams"
fails geodet diff --streams 2 --ranks 2
holds "$err" "cannot be combined"

# The case table. Arguments: the back end, the largest size, and any filters.
source "$(dirname "$0")/lib.sh"
needs_backend "$1"

geodet diff --backend "$1" --size "$2" --require "${@:3}" | tee log | grep -v '^pass '
equal "$(tail -n 1 log)" "$(geodet diff --list --size "$2" "${@:3}" | wc -l) passed, 0 failed, 0 skipped"

# shellcheck shell=bash
# Assertions for the program's tests. Each test runs in an empty folder of its own, with the program
# and write_map on the PATH. `succeeds` and `fails` leave a command's output in `out` and `err`.
set -euo pipefail
export LC_ALL=C

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
out=$scratch/out
err=$scratch/err
touch "$out" "$err"
mkdir "$scratch/work"
cd "$scratch/work"

fail() {
    echo "${BASH_SOURCE[-1]}:${BASH_LINENO[-2]}: failed: $*"
    tail -n 20 "$out" "$err"
    exit 1
}

skip() {
    echo "skipped: $*"
    exit 77
}

needs_command() { command -v "$1" >/dev/null || skip "$1 is not installed"; }

needs_fits() {
    [[ $(geodet info) == *'FITS files: supported'* ]] || skip "built without CFITSIO"
}

# A back end or a transport.
needs_backend() {
    local line
    line=$(geodet info | grep "^  $1 ") || skip "there is no $1 back end"
    [[ $line != *unusable* ]] || skip "$line"
}

succeeds() { "$@" >"$out" 2>"$err" || fail "status $? from: $*"; }

# The program must end by itself with a status of 1 or 2, not by a signal or the time limit.
fails() {
    local status=0
    timeout 60 "$@" >"$out" 2>"$err" || status=$?
    ((status == 1 || status == 2)) || fail "status $status from: $*"
}

# holds FILE EXTENDED_REGEX
holds() { grep -qaE -- "$2" "$1" || fail "$1 lacks /$2/"; }

# refuses EXTENDED_REGEX ARGUMENT...
refuses() {
    fails geodet "${@:2}"
    holds "$err" "$1"
    [[ ! -s $out ]] || fail "printed to standard output: ${*:2}"
}

# equal ACTUAL EXPECTED
equal() { [[ $1 == "$2" ]] || fail "got '$1', expected '$2'"; }

# The values of a text spectrum, one to a line.
values() { awk '!/^#/ { print $2 }' "$@"; }

# agree ACTUAL_FILE EXPECTED_FILE RELATIVE_BOUND: two equally long, non-empty columns of numbers.
agree() {
    paste "$1" "$2" | awk -v bound="$3" '
        NF != 2 || $0 ~ /[nN]/ { print "bad line " NR ": " $0; bad = 1; next }
        { error = $1 / $2 - 1; if (error < 0) error = -error; if (error > worst) worst = error }
        END { printf "%d values, worst relative error %.3g, bound %g\n", NR, worst, bound
              exit bad || NR == 0 || worst > bound }' || fail "the values differ"
}

#!/bin/sh
# Usage: baseline.sh [--write]
# Every function, field and enumerator of the last release, in baseline.txt, must be as it was.
# Additions pass. --write is for a new release.
#
# abidw reads a probe that has a pointer to each function. The library itself would need debugging
# information, and that would also show the insides of its handles, which are free to change.
set -eu
export LC_ALL=C
here=$(cd "$(dirname "$0")" && pwd)
if [ "$(uname -m)" != x86_64 ] || ! command -v abidw >/dev/null; then
    echo "skipped: it needs x86-64 and abidw, from abigail-tools"
    exit 77
fi
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# describe SED_SCRIPT: the facts of the headers, after that edit.
describe() {
    cp -R "$here/../../api/include/geodet" .
    sed -i "$1" geodet/*.h
    sed -n 's/^GEODET_API .*\(geodet_[a-z0-9_]*\)(.*/__typeof__(\1) *\1_type;/p' geodet/*.h >probe.c
    "${CC:-cc}" -g -shared -fPIC -I. -include geodet/geodet.h probe.c -o probe.so
    abidw --no-show-locs probe.so | awk -f "$here/interface.awk" | sort -u
}

lost() {
    describe "$1" >facts.txt
    comm -23 "$here/baseline.txt" facts.txt
}

if [ "${1:-}" = --write ]; then
    describe '' >"$here/baseline.txt"
fi
changed=$(lost '')
if [ -n "$changed" ]; then
    printf 'These are no longer so:\n%s\n' "$changed" >&2
    exit 1
fi

# The comparison must see each kind of change.
for edit in 's/GEODET_INT64 = 9/GEODET_INT64 = 19/' 's/^} geodet_array;/int more; &/' \
    's/int64_t lmax;/int32_t lmax;/' 's/int64_t nside, /int32_t nside, /' '/ geodet_grid_lmax(/d'; do
    if [ -z "$(lost "$edit")" ]; then
        echo "the comparison missed the edit $edit" >&2
        exit 1
    fi
done

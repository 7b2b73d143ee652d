#!/bin/sh
# The core exports what its headers declare, and needs only the C library.
# A plug-in exports one name.
set -eu
export LC_ALL=C
core=$1 headers=$2
shift 2

exports() {
    nm -D --defined-only "$1" | awk '$2 != "A" { sub(/@.*/, "", $3); print $3 }' | sort
}

expect() {
    [ "$2" = "$3" ] && return
    printf '%s: expected\n%s\nbut found\n%s\n' "$1" "$2" "$3" >&2
    exit 1
}

declared=$(sed -n 's/^GEODET_API .*\(geodet_[a-z0-9_]*\)(.*/\1/p' "$headers"/*.h | sort)
expect "the core's exports" "$declared" "$(exports "$core")"
for plugin; do
    expect "the exports of $plugin" geodet_backend_entry "$(exports "$plugin")"
done
expect "the soname" libgeodet.so.1 "$(objdump -p "$core" | awk '$1 == "SONAME" { print $2 }')"
expect "libraries other than C's" "" "$(objdump -p "$core" |
    awk '$1 == "NEEDED" && $2 !~ /^(lib(c|m|dl|pthread|[a-z]+san)\.so|ld-linux)/ { print $2 }')"

#!/usr/bin/env bash
# Includes run one way: api/include <- api/spi <- the core and each back end, which never include
# each other. The program has only the public headers, and those have only two of C's own.
# They form no cycle, between folders or between modules: a source file with its header.
set -euo pipefail
cd "$1"
project_headers=$(find api reference backends tools -name '*.h' -o -name '*.cuh')
status=0
modules=() folders=()

# is_allowed FILE OPENING NAME FOLDER...
is_allowed() {
    local folder found allowed
    for folder in "${1%/*}" "${@:4}"; do
        found=$folder/$3
        [[ -f $found ]] || continue
        [[ $3 != *..* ]] || found=$(realpath --relative-to=. "$found")
        modules+=("${1%.*} ${found%.*}")
        folders+=("${1%/*} ${found%/*}")
        for allowed in "${@:4}"; do
            [[ $found != "$allowed"/* ]] || return 0
        done
        return 1
    done
    [[ $1 != api/include/* || $3 == stddef.h || $3 == stdint.h ]] &&
        [[ $2 == '<' && $3 != *..* && $project_headers$'\n' != */"$3"$'\n'* ]]
}

# check FOLDER OTHER_FOLDER...: the first may include from itself and from the others.
check() {
    local line count=0 form='^([^:]*):.*include *([<"])([^>"]*)'
    while IFS= read -r line && [[ $line =~ $form ]]; do
        count=$((count + 1))
        is_allowed "${BASH_REMATCH[@]:1}" "$@" && continue
        echo "$line: expected a header from $*" >&2
        status=1
    done < <(grep -rE --include='*.'{c,h,cu,cuh} '^ *# *include *[<"]' "$1")
    ((count)) || { echo "$1 has no includes" >&2 && status=1; }
}

check api/include
check api/spi api/include
for part in api/src reference backends/*/; do
    check "${part%/}" api/spi api/include
done
check tools api/include
check api/xla api/include
# It names the members of each cycle.
printf '%s\n' "${modules[@]}" | tsort >/dev/null || status=1
printf '%s\n' "${folders[@]}" | tsort >/dev/null || status=1
exit "$status"

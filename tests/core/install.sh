#!/bin/sh
# Installs, moves the installation, and builds and runs the example of docs/c-api.md against it.
set -eu
way=$1 source=$2 build=$3 libdir=$4
if [ "$way" = pkg-config ] && ! command -v pkg-config >/dev/null; then
    echo "skipped: pkg-config is not installed"
    exit 77
fi

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
# DESTDIR also catches a directory that was configured as an absolute path.
DESTDIR="$work/staged" "$CMAKE" --install "$build" --prefix /prefix >/dev/null
mv staged/prefix moved
test ! -e moved/include/spi_backend.h

block() {
    awk -v fence="\`\`\`$1" '$0 == fence { inside = 1; next } inside && /^```/ { exit } inside' \
        "$source/docs/c-api.md"
}
block c >example.c
block cmake >CMakeLists.txt
export CFLAGS="$CFLAGS -std=c11 -Wall -Wextra -Wpedantic -Werror"

if [ "$way" = cmake ]; then
    "$CMAKE" -S . -B . -DCMAKE_PREFIX_PATH="$work/moved"
    "$CMAKE" --build .
else
    export PKG_CONFIG_PATH="$work/moved/$libdir/pkgconfig"
    # shellcheck disable=SC2046,SC2086
    "$CC" $CFLAGS example.c $(pkg-config --cflags --libs geodet) \
        -Wl,-rpath,"$(pkg-config --variable=libdir geodet)" -o example
fi
./example >printed
block text | diff - printed

# The installed program runs after its prefix has moved. Arguments: cmake, the build folder, and the
# program's folder under the prefix.
source "$(dirname "$0")/lib.sh"

[[ $3 != /* ]] || skip "CMAKE_INSTALL_BINDIR is absolute"
succeeds env DESTDIR="$PWD" "$1" --install "$2" --prefix /first
mv first second
succeeds ldd "second/$3/geodet"
holds "$out" 'libgeodet.* => .*/second/'
succeeds "second/$3/geodet" diff --backend reference --require sphere/synthesis/n2/l4/b1/f64

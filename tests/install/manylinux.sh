# tools/wheel makes a wheel that needs nothing beside Python. The workflow for a tag also has CUDA.
source "$(dirname "$0")/lib.sh"

[[ $(uname -m) == x86_64 ]] || skip "the wheel is for x86-64"
command -v micromamba mamba conda >/dev/null || skip "there is no micromamba, mamba or conda"
GEODET_BUILD_DIR=$PWD/build succeeds "$root/tools/wheel" dist
rm -rf build
succeeds "$root/tests/install/portable.sh" "dist/geodet-$VERSION-py3-none-manylinux_2_28_x86_64.whl"

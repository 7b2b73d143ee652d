# shellcheck shell=bash
# What the tests of `pip install` share. Each runs in an empty folder outside the checkout.
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
source "$root/tests/program/lib.sh"

unset PYTHONPATH LD_LIBRARY_PATH GEODET_LIBRARY GEODET_BACKEND GEODET_CHECK GEODET_FITS
# Set inside a hook, these would point the tests' git at the real repository.
unset GIT_DIR GIT_INDEX_FILE GIT_WORK_TREE
export GEODET_CUDA=OFF # the kernels take minutes to compile
# These tests are about packaging, and optimising is nine tenths of a build.
export SKBUILD_CMAKE_DEFINE=CMAKE_C_FLAGS_RELEASE=-DNDEBUG

# Copies the working tree, so that changes are tested before they are committed.
copy_checkout() {
    needs_command git
    [[ -e $root/.git ]] || skip "the source is not a git checkout"
    mkdir "$1"
    git -C "$root" ls-files -z --cached --others --exclude-standard |
        tar -C "$root" --null --files-from=- --ignore-failed-read -c | tar -C "$1" -x
}

# Makes and enters a virtual environment that holds only pip.
enter_environment() {
    local python=${GEODET_PYTHON:-python3}
    "$python" -m venv "$1" >/dev/null 2>&1 || skip "$python cannot make a virtual environment"
    PATH=$PWD/$1/bin:$PATH
    pip download --quiet --retries 1 --no-deps --dest "$scratch/probe" scikit-build-core ||
        skip "pip reaches no package index"
}

# CMake's arguments for finding headers under this folder alone, as if it were the root.
only_headers_under() {
    echo "-DCMAKE_FIND_ROOT_PATH=$PWD/$1 -DCMAKE_FIND_ROOT_PATH_MODE_INCLUDE=ONLY"
}

# readme_block LANGUAGE: the README's first block of that language.
readme_block() {
    awk -v fence="\`\`\`$1" '$0 == fence { inside = 1; next } inside && /^```/ { exit } inside' \
        "$root/README.md"
}

installation_works() {
    succeeds pip list --format=freeze --exclude pip --exclude setuptools
    equal "$(cut -d= -f1 "$out" | xargs)" "geodet numpy"
    holds "$out" "^geodet==$VERSION$"

    readme_block python >example.py
    succeeds python -W error example.py
    equal "$(<"$out")" "$(readme_block text)"

    succeeds geodet diff --backend reference --require sphere/synthesis/n2/l4/b1/f64
    holds "$out" '^1 passed, 0 failed'
    refuses 'no-such-command' no-such-command
    succeeds python -m geodet info
    holds "$out" "^geodet $VERSION$"
    holds "$out" 'cuda +unusable: .*built without a CUDA toolkit'
}

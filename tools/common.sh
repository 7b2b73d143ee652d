# shellcheck shell=bash
# What the scripts in this folder share: installing packages, building, and finding Python.
#
#   GEODET_BUILD_DIR    where to build (default: build, in the repository)
#   GEODET_CMAKE_ARGS   more arguments for CMake, split at spaces
#   GEODET_NO_INSTALL   if set, name the missing packages and install none
#   GEODET_PYTHON       an interpreter that has the Python packages (default: one made in the build)

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=$(realpath -m "${GEODET_BUILD_DIR:-$root/build}")
venv=$build/venv
jobs=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}
script=$0

say() { printf '%s: %s\n' "$script" "$*" >&2; }
die() { say "$@"; exit 1; }
have() { command -v "$1" >/dev/null; }

# Prints the comment at the top of the calling script if the argument asks for help.
offer_help() {
    [[ ${1:-} == -h || ${1:-} == --help ]] || return 0
    sed -n '2,/^[^#]/s/^# \{0,1\}//p' "$0"
    exit 0
}

# The toolkit's installer leaves nvcc off the PATH.
if ! have nvcc && [[ -x ${CUDA_HOME:-/usr/local/cuda}/bin/nvcc ]]; then
    PATH=$PATH:${CUDA_HOME:-/usr/local/cuda}/bin
fi

have_gpu() { [[ $(nvidia-smi -L 2>/dev/null) == GPU* ]]; }

have_header() {
    local prefixes prefix
    IFS=: read -ra prefixes <<<"${CMAKE_PREFIX_PATH:-}"
    for prefix in "${prefixes[@]}"; do
        [[ ! -e $prefix/include/$1 ]] || return 0
    done
    echo "#include <$1>" | "${CC:-cc}" -E -x c - >/dev/null 2>&1
}

# Whether what a Debian package provides is here, however it came.
have_package() {
    case $1 in
    gcc) have "${CC:-cc}" ;;
    g++) have "${CXX:-c++}" ;;
    libc6-dev) have_header stdio.h ;;
    libfftw3-dev) have_header fftw3.h ;;
    libcfitsio-dev) have_header fitsio.h || have_header cfitsio/fitsio.h ;;
    zlib1g-dev) have_header zlib.h ;;
    libpng-dev) have_header png.h ;;
    libxml2-utils) have xmllint ;;
    abigail-tools) have abidw ;;
    libclang-rt-dev) compgen -G "$(clang -print-resource-dir 2>/dev/null)/lib/*/*fuzzer*" >/dev/null ;;
    ninja-build) have ninja ;;
    llvm) have llvm-symbolizer ;;
    binutils) have readelf ;;
    libopenmpi-dev) have mpicc ;;
    openmpi-bin) have mpirun ;;
    python3-venv) python3 -c 'import ensurepip' 2>/dev/null ;;
    python3-dev)
        [[ -f $(python3 -c 'import sysconfig; print(sysconfig.get_path("include"))')/Python.h ]]
        ;;
    lib*-dev) [[ $(dpkg-query -W -f '${Status}' "$1" 2>/dev/null) == *' installed' ]] ;;
    *) have "$1" ;;
    esac
}

# Installs those of the packages that are missing. If it cannot, it fails and leaves their names in
# `missing`.
install_packages() {
    local package apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o Acquire::http::Timeout=15)
    missing=()
    for package; do
        have_package "$package" || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    [[ -z ${GEODET_NO_INSTALL:-} && -z ${apt_failed:-} ]] && have apt-get || return 1
    if ((EUID != 0)); then
        have sudo || return 1
        if [[ -t 0 ]]; then apt=(sudo "${apt[@]}"); else apt=(sudo -n "${apt[@]}"); fi
    fi
    say "installing ${missing[*]}"
    if [[ -z ${apt_updated:-} ]]; then
        "${apt[@]}" -o Acquire::Retries=0 update >&2 || true # old lists may still serve
        apt_updated=1
    fi
    "${apt[@]}" install -y --no-install-recommends "${missing[@]}" >/dev/null && return 0
    apt_failed=1
    return 1
}

install_command() { echo "sudo apt-get install ${missing[*]}"; }

need_packages() {
    install_packages "$@" || die "packages are missing; run: $(install_command)"
}

# want_packages CONSEQUENCE PACKAGE...
want_packages() {
    install_packages "${@:2}" || say "$1; to change that, run: $(install_command)"
}

install_build_packages() {
    local packages=(gcc g++ libc6-dev make cmake)
    # FFTW may be where only these arguments say.
    [[ ${GEODET_CMAKE_ARGS:-} =~ FFTW|PREFIX_PATH ]] || packages+=(libfftw3-dev)
    need_packages "${packages[@]}"
    [[ ${GEODET_CMAKE_ARGS:-} =~ FITS ]] ||
        want_packages "FITS files will not be readable" libcfitsio-dev zlib1g-dev
    want_packages "the build will be slower" ninja-build
    want_packages "maps will not be drawn" libpng-dev
    if have_gpu && ! have nvcc && [[ -z ${CUDACXX:-} ]]; then
        say "the GPU will not be used: that needs nvcc, from the CUDA toolkit 12.2 or later"
    fi
}

# Each architecture costs a full compilation of the kernels, so a local build has only one.
cuda_architecture() {
    if ! have_gpu; then
        echo 90
    elif [[ $(cmake --version) =~ version\ 3\.2[23]\. ]]; then # these lack "native"
        nvidia-smi --query-gpu=compute_cap --format=csv,noheader | tr -d . | sort -u | paste -sd';'
    else
        echo native
    fi
}

# Make waits at the end of each target, which leaves cores idle. An existing folder keeps its generator.
prefer_ninja() { ! have ninja || export CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja}; }

# configure [CMAKE_ARGUMENT]...
configure() {
    local extra
    prefer_ninja
    read -ra extra <<<"${GEODET_CMAKE_ARGS:-}"
    cmake -S "$root" -B "$build" --no-warn-unused-cli \
        -DCMAKE_CUDA_ARCHITECTURES="$(cuda_architecture)" "$@" "${extra[@]}"
}

# configure_sanitized address|thread|fuzz: moves `build` to a folder of that name inside it.
configure_sanitized() {
    install_build_packages
    need_packages clang libclang-rt-dev libomp-dev llvm
    build=$build/$1
    prefer_ninja
    CC=clang CXX=clang++ cmake -S "$root" -B "$build" -DGEODET_SANITIZE="$1" -DGEODET_CUDA=OFF \
        -DGEODET_MPI=OFF -DCMAKE_BUILD_TYPE=None -DCMAKE_C_FLAGS=-O1 >/dev/null
}

compile() { cmake --build "$build" --parallel "$jobs"; }

# Installs one of pyproject.toml's extras, without geodet itself, into the build's environment.
install_extra() {
    local wanted stamp=$venv/$1.installed
    mapfile -t wanted < <(grep "^$1 = \[" "$root/pyproject.toml" | grep -o '"[^"]*"' | tr -d '"')
    [[ ! -f $stamp || $(<"$stamp") != "${wanted[*]}" ]] || return 0
    if [[ -n ${GEODET_NO_INSTALL:-} ]]; then
        say "set GEODET_PYTHON to an interpreter that has ${wanted[*]}"
        return 1
    fi
    if [[ ! -x $venv/bin/pip ]]; then
        install_packages python3-venv || { say "run: $(install_command)" && return 1; }
        want_packages "the tests of torch.compile will fail" python3-dev
        python3 -m venv "$venv" || return 1
    fi
    say "installing ${wanted[*]} in $venv"
    # Most of PyTorch is never imported, so compiling it all to bytecode would waste time.
    "$venv/bin/pip" install --quiet --no-compile "${wanted[@]}" >&2 || return 1
    if [[ $1 == test ]]; then
        # Its wheel pins one PyTorch, for extensions that its transforms do not use.
        "$venv/bin/pip" install --quiet --no-compile --no-deps --only-binary=:all: \
            'torch-harmonics==0.9.*' >&2 || return 1
    fi
    echo "${wanted[*]}" >"$stamp"
}

# find_python EXTRA...: exports GEODET_PYTHON as the absolute path of an interpreter with those.
find_python() {
    local extra
    if [[ -n ${GEODET_PYTHON:-} ]]; then
        have "$GEODET_PYTHON" || die "GEODET_PYTHON is '$GEODET_PYTHON', which is no program"
        # Following the link would leave a virtual environment.
        GEODET_PYTHON=$(realpath --no-symlinks "$(command -v "$GEODET_PYTHON")")
    else
        mkdir -p "$build"
        for extra; do
            # Another script may be installing the same.
            (flock 9 && install_extra "$extra") 9>"$venv.lock" || return 1
        done
        GEODET_PYTHON=$venv/bin/python
    fi
    export GEODET_PYTHON
}

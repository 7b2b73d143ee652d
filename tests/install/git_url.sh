# pip installs from a git URL, on a machine that has no CFITSIO.
source "$(dirname "$0")/lib.sh"

copy_checkout repository
git -C repository init --quiet
git -C repository add --all
git -C repository -c user.name=test -c user.email=test@localhost -c commit.gpgsign=false \
    commit --quiet --message "The working tree"

enter_environment user
mkdir -p machine/usr/include
succeeds cp "$FFTW_INCLUDE_DIR/fftw3.h" machine/usr/include
CMAKE_ARGS="$(only_headers_under machine)" succeeds pip install "git+file://$PWD/repository"
rm -rf repository
installation_works
succeeds geodet info
holds "$out" 'FITS files: unsupported'

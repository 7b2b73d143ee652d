#!/usr/bin/env bash
# Usage: tests/install/portable.sh WHEEL [REQUIREMENT]...
# Tries a wheel of tools/wheel's in a new environment: alone, and then with those other packages.
set -euo pipefail
wheel=$(realpath "$1")
frameworks=$(realpath "$(dirname "$0")/frameworks.py")
source "$(dirname "$0")/lib.sh"

((($(stat --format %s "$wheel")) < 100000000)) || fail "the wheel has 100 MB or more"
succeeds "${GEODET_PYTHON:-python3}" -m venv user
PATH=$PWD/user/bin:$PATH
succeeds pip install "$wheel"

# It loads only its own libraries, and those that every manylinux system has.
package=$(python -c 'import geodet; print(geodet.__path__[0])')
find "$package/_native" -type f \( -name '*.so*' -o -path '*/bin/*' \) -exec ldd {} \; >libraries
holds libraries 'libcfitsio.* => .*/site-packages/'
system='lib(c|m|dl|rt|pthread|z|gcc_s)\.so'
equal "$(grep '=>' libraries | grep -Ev "/site-packages/|$system" | sort -u)" ""
for licence in fftw-static cfitsio libpng libgomp; do
    succeeds test -d "$package"-*.dist-info/licenses/bundled/$licence
done

succeeds geodet demo --nside 64
succeeds geodet diff --size small sphere/synthesis/n8/ directions/ points/knn/ polygons/ segments/sum/
holds "$out" ' 0 failed'
if [[ -n ${GEODET_TEST_DATA:-} ]]; then
    map=$GEODET_TEST_DATA/wmap/wmap_band_iqumap_r9_7yr_W_v4_udgraded32.fits
    succeeds geodet spectrum "$map" --lmax 64 --remove-monopole
    holds "$out" '^ *10 +(1\.23431[67][0-9]*e-03|0\.00123431[67])' # Fortran HEALPix's is 1.2343171e-3
    succeeds geodet view "$map" -o sky.png
fi

(($# == 1)) || succeeds pip install "${@:2}"
python -W error::UserWarning "$frameworks"

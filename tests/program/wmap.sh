# The WMAP W band against the spectra of HEALPix's Fortran anafast. Argument: the back end.
source "$(dirname "$0")/lib.sh"
backend=$1
needs_backend "$backend"
needs_fits
[[ -n ${GEODET_TEST_DATA:-} ]] || skip "GEODET_TEST_DATA is not set"

data=$GEODET_TEST_DATA/wmap
map=wmap_band_iqumap_r9_7yr_W_v4_udgraded32

# The last block of these files is an ASCII table of 15 characters to a row, from l = 0.
fortran() { tail -c 2880 "$data/cl_${map}_II_lmax64_rmmono_3iter$1.fits" | fold -w 15 | sed -n 2,65p; }

# matches SUFFIX ARGUMENT...
matches() {
    succeeds geodet spectrum --backend "$backend" --lmax 64 --remove-monopole "${@:2}"
    holds "$out" "^# back end: $backend"
    agree <(values "$out" | tail -n +2) <(fortran "$1") 1e-6
}

matches _nomask "$data/$map.fits"
matches "" "$data/${map}_masked.fits"
matches "" "$data/$map.fits" --mask "$data/wmap_temperature_analysis_mask_r9_7yr_v4_udgraded32.fits"

# The options of `geodet spectrum`, against closed forms. Argument: the back end.
source "$(dirname "$0")/lib.sh"
needs_backend "$1"
needs_fits
export GEODET_BACKEND=$1

# multipole L EXPECTED_EXPRESSION BOUND
multipole() {
    agree <(awk -v l="$1" '$1 == l { print $2 }' "$out") \
        <(awk "BEGIN { pi = atan2(0, -1); printf \"%.17g\\n\", $2 }") "$3"
}

# z = sqrt(4 pi / 3) Y(1, 0), and a constant c = c sqrt(4 pi) Y(0, 0). RING takes any nside.
write_map sky.fits nside=13 type=D first=z second=3
succeeds geodet spectrum sky.fits --lmax 8 --iterations 10
multipole 1 '4 * pi / 9' 1e-13
equal "$(values "$out" | wc -l)" 9
holds "$out" "^# back end: $1"
holds "$out" '^# l TT$'
holds "$out" '^8 -?[0-9]\.[0-9]{10,}e'

succeeds geodet spectrum sky.fits --lmax 0 --column 2
multipole 0 '36 * pi' 1e-13
succeeds geodet spectrum sky.fits --column 2 --remove-monopole
holds "$out" '^# monopole removed: 3\.0+e\+00'
equal "$(values "$out" | sort -u)" 0.0000000000000000e+00

# Without iterations, only ring weights integrate z^2 exactly.
succeeds geodet spectrum sky.fits --lmax 8 --iterations 0 --ring-weights
multipole 1 '4 * pi / 9' 1e-12
succeeds geodet spectrum sky.fits --lmax 8 --iterations 0
multipole 1 '4 * pi / 9' 1e-2
if (multipole 1 '4 * pi / 9' 1e-5 >/dev/null); then fail "--iterations 0 iterated"; fi

write_map half.fits nside=13 first=0.5
succeeds geodet spectrum sky.fits --lmax 8 --iterations 10 --mask half.fits
multipole 1 'pi / 9' 1e-13

write_map negative.fits nside=13 first=-2
succeeds geodet spectrum sky.fits negative.fits --lmax 0 --column 2 --column2 1
multipole 0 '-24 * pi' 1e-13
holds "$out" 'cross spectrum'

# Two forms of one masked sky have its power spectrum as their cross spectrum.
write_map ring.fits holes=nan
write_map nest.fits order=nest index=J holes=absent
geodet spectrum ring.fits | values >power
succeeds geodet spectrum ring.fits nest.fits
agree <(values "$out") power 1e-11

succeeds env GEODET_BACKEND=nowhere geodet spectrum sky.fits --backend reference
holds "$out" '^# back end: reference'
succeeds env GEODET_CHECK=1 geodet spectrum sky.fits --lmax 52 --allow-aliasing
refuses 'aliased.*--allow-aliasing' spectrum sky.fits --lmax 39

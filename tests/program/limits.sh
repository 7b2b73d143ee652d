# Input past a limit is refused within seconds and 400 MB, and input near one is read.
source "$(dirname "$0")/lib.sh"
needs_fits

# capped EXTENDED_REGEX FILE
capped() {
    local command
    for command in spectrum 'smooth --fwhm 1deg -o out.fits' 'reorder --order nest -o out.fits'; do
        capped_in "$command" "$@"
    done
}

capped_in() {
    fails bash -c "ulimit -v 400000 -t 5; exec geodet $1 $3"
    holds "$err" "$2"
    [[ ! -e out.fits ]] || fail "left a file"
}

# A primary header, or one of an image with no data, with more cards.
unit() {
    printf '%-2880s' "$(printf '%-80s' "$@" END)"
}
card() { printf '%-8s= %20s' "$1" "$2"; }
image() { unit "XTENSION= 'IMAGE   '" "$(card BITPIX 8)" "${@}" "$(card PCOUNT 0)" "$(card GCOUNT 1)"; }

# 4 GiB of zeros in 4 MB, as gzip members end to end.
head -c 16M /dev/zero | gzip >zeros.gz
for _ in {1..256}; do cat zeros.gz; done >endless.gz
# packed_before_zeros NAME <FITS
packed_before_zeros() { { gzip && cat endless.gz; } >"$1"; }

write_map map.fits
capped 'holds no FITS file' endless.gz
packed_before_zeros tail.gz <map.fits
capped 'unpacks to more than .* its map ends at' tail.gz
head -c 2880 map.fits | packed_before_zeros no_table.gz
capped 'no table of pixels in the first 64 MiB' no_table.gz
head -c 160 map.fits | packed_before_zeros no_end.gz
capped 'header is truncated or damaged' no_end.gz
write_map claim.fits NSIDE=4096 NAXIS2=$((12 << 24))
packed_before_zeros large.gz <claim.fits
capped 'does not fit: it takes 1.5 GiB' large.gz
write_map claim.fits NSIDE= NAXIS2=$((13 << 20))
packed_before_zeros no_map.gz <claim.fits
capped 'not a HEALPix map' no_map.gz
write_map claim.fits NSIDE=1048576 NAXIS2=$((12 << 40))
packed_before_zeros beyond.gz <claim.fits
capped truncated beyond.gz
capped truncated claim.fits

write_map wide.fits TFIELDS=100000000
capped 'more than 999 columns' wide.fits
for key in BITPIX NAXIS NAXIS1 NAXIS2 PCOUNT GCOUNT TFIELDS; do
    for value in -1 2.5 "'2" 99999999999999999999 ''; do
        write_map sizes.fits "$key=$value"
        capped_in spectrum "must give $key as a whole number" sizes.fits
    done
done
{ head -c 2880 map.fits && image ZIMAGE=T; } >tiles.fits
capped 'tile-compressed' tiles.fits
{ head -c 3520 map.fits && printf '%8000000s' ''; } >long.fits
capped 'more than 100000 cards' long.fits
write_map heap.fits PCOUNT=$((1 << 40))
capped truncated heap.fits
write_map partial.fits index=K NSIDE=1048576
capped_in spectrum 'does not fit' partial.fits
capped_in 'smooth --fwhm 1deg -o out.fits' 'does not fit' partial.fits
capped_in 'view -o out.png' 'needs [0-9]+ bytes|libpng' partial.fits

# Only reorder reads past the table.
{ cat map.fits && image "$(card NAXIS 1)" "$(card NAXIS1 $((1 << 40)))"; } >later.fits
succeeds geodet spectrum later.fits
capped_in 'reorder --order nest -o out.fits' truncated later.fits
{ cat map.fits && image "$(card NAXIS 1)" "$(card NAXIS1 9)" | sed 's/END/ENR/'; } >later.fits
head -c 2880 /dev/zero >>later.fits
gzip --keep later.fits
for file in later.fits later.fits.gz; do
    capped_in 'reorder --order nest -o out.fits' 'a later header is damaged' $file
done

# with_images COUNT
with_images() {
    head -c 2880 map.fits
    awk -v count="$1" -v unit="$(image "$(card NAXIS 0)")" 'BEGIN { while (count--) printf "%s", unit }'
    tail -c +2881 map.fits
}
with_images 998 >many.fits
equal "$(values <(geodet spectrum many.fits))" "$(values <(geodet spectrum map.fits))"
with_images 1000 >many.fits
capped 'more than 1000 header and data units' many.fits

# A mask packs a thousandfold, and this one is longer than what is unpacked at first.
write_map claim.fits NSIDE=1024 NAXIS2=$((12 << 20))
{ head -c 5760 claim.fits | gzip && for _ in {1..7}; do cat zeros.gz; done; } >honest.gz
succeeds geodet reorder honest.gz --order ring -o out.fits
equal "$(stat -c %s out.fits)" $((5760 + ((96 << 20) + 2879) / 2880 * 2880))

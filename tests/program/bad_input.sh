# Bad input gives a quick error that names the cause, and leaves no file.
source "$(dirname "$0")/lib.sh"
needs_fits
mkdir results

# refused EXTENDED_REGEX ARGUMENT...
refused() {
    refuses "$1" spectrum -o results/cl.fits --plot results/cl.svg "${@:2}"
    equal "$(ls -A results)" ""
}

# bad_map EXTENDED_REGEX SETTING...
bad_map() {
    write_map bad.fits "${@:2}"
    refused "bad.fits: .*$1" bad.fits
}

write_map good.fits
gzip <good.fits >only.fits.gz
refused 'only.fits: No such file' only.fits
refused 'No such file' 'good.fits[1]'
refused 'not a regular file' results
mkfifo pipe.fits
refused 'not a regular file' pipe.fits
: >empty.fits
refused 'not a FITS file: it is empty' empty.fits
seq 5000 >text.fits
refused 'text.fits: not a FITS file' text.fits
gzip text.fits
refused 'holds no FITS file' text.fits.gz

for bytes in 9 1000 2880 4000 5760 8640 20000 30000; do
    head -c $bytes good.fits >cut.fits
    refused 'cut.fits: .*truncated' cut.fits
    gzip -f cut.fits
    refused 'cut.fits.gz: .*truncated' cut.fits.gz
done
for bytes in 2 20 3000; do
    head -c $bytes only.fits.gz >cut.fits.gz
    refused 'cut.fits.gz: .*truncated' cut.fits.gz
done

bad_map '3000 pixels are not a HEALPix map' NAXIS2=3000
bad_map '0 pixels are not a HEALPix map' NAXIS2=0
bad_map 'NSIDE is 32, but .* nside 16' NSIDE=32
bad_map 'NSIDE is .*not a whole number' NSIDE=-16
bad_map 'NSIDE is .*not a whole number' NSIDE=1099511627776 index=K
bad_map truncated NSIDE=1048576 NAXIS2=$((12 << 40))
bad_map truncated NSIDE=536870912 NAXIS2=$((12 << 58))
bad_map 'power of two' nside=3 "ORDERING='NESTED'"
bad_map "ORDERING is 'RANGE'" "ORDERING='RANGE'"
bad_map "INDXSCHM is 'TILED'" "INDXSCHM='TILED'"
bad_map 'UNIQ number 3 is no HEALPix cell' index=J every_index=3 "ORDERING='NUNIQ'" "TTYPE1='UNIQ'"
bad_map "PIXTYPE is 'CAR'" "PIXTYPE='CAR'"
bad_map 'does not hold real numbers' "TFORM1='4A'"
bad_map 'does not hold real numbers' type=D "TFORM1='1C'"
bad_map 'needs NSIDE' index=J NSIDE=
bad_map 'whole pixel number' index=E
bad_map 'pixel number 3072 is outside' index=J every_index=3072
bad_map 'pixel number -1 is outside' index=J every_index=-1 order=nest
bad_map 'pixel number 7 appears twice' index=J every_index=7
bad_map 'pixel number 7 appears twice' index=J every_index=7 first=nan
bad_map 'is infinite' holes=inf
bad_map 'every pixel is masked' first=nan

# This spectrum has 48 rows, like a map of nside 2.
succeeds geodet spectrum good.fits -o cl.fits
refused 'cl.fits: not a HEALPix map' cl.fits

write_map huge.fits index=K NSIDE=536870912
refused 'nside 536870912 .* does not fit' huge.fits --lmax 2
refused 'lmax 16000000 does not fit' good.fits --lmax 16000000
write_map vast.fits type=D first=1e200
refused overflows vast.fits

write_map coarse.fits nside=8
refused 'good.fits has nside 16, but coarse.fits has nside 8' good.fits coarse.fits
write_map odd.fits nside=6
refused 'has nside 6; a mask is resized only between powers of two' good.fits --mask odd.fits
refused 'weights of 0 or more' good.fits --mask good.fits
refused "no column '3'; it has 1 \(FIRST\), 2 \(SECOND\)" good.fits --column 3
refused 'needs a second map' good.fits --column2 1
refused 'no map given'
refused 'unexpected argument' good.fits good.fits good.fits
refused "--lmax takes a whole number.*'-1'" good.fits --lmax -1
refused "--iterations takes a whole number.*'3x'" good.fits --iterations 3x
refused 'nowhere.*reference' good.fits --backend nowhere
refused 'cuda:99' good.fits --backend cuda:99
GEODET_BACKEND=nowhere refused 'nowhere.*reference' good.fits
GEODET_CHECK=often refused GEODET_CHECK good.fits

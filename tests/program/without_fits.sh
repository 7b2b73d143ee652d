# A program built without CFITSIO and libpng says what it lacks, and does the rest.
# Argument: that program.
source "$(dirname "$0")/lib.sh"

write_map map.fits
fails "$1" spectrum map.fits -o cl.txt
holds "$err" 'built without it.*libcfitsio-dev'
fails "$1" view map.fits -o map.png
holds "$err" 'built without it.*libpng-dev'
equal "$(ls -A)" map.fits
succeeds "$1" info
holds "$out" '^FITS files: unsupported'
succeeds "$1" demo --nside 32

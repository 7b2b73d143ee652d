# GEODET_CHECK stops a wrong spectrum. Argument: the faulty plug-in's folder.
source "$(dirname "$0")/lib.sh"
needs_fits
write_map map.fits
export LD_LIBRARY_PATH=$1 GEODET_BACKEND=faulty GEODET_TEST_FAULT=dropped-ring

succeeds geodet spectrum map.fits
holds "$out" '^# back end: faulty'
GEODET_CHECK=1 refuses 'verdict gross' spectrum map.fits -o cl.txt
equal "$(ls -A)" map.fits
GEODET_CHECK=1 GEODET_TEST_FAULT=none succeeds geodet spectrum map.fits

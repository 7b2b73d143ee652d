# Plots are well formed and stay in their frame, whatever the names and values.
source "$(dirname "$0")/lib.sh"
needs_fits
needs_command xmllint

# plots POINTS ARGUMENT...
plots() {
    succeeds geodet spectrum --plot plot.svg --force "${@:2}"
    succeeds xmllint --xpath 'string(//*[local-name()="polyline"]/@points)' plot.svg
    equal "$(xargs -n 1 <"$out" | awk -F, '
        /^[0-9.]+,[0-9.]+$/ && $1 >= 96 && $1 <= 864 && $2 >= 84 && $2 <= 472' | wc -l)" "$1"
}

name=$'a<b>&"c"\n\x01\xff\xc3\xa9.fits'
write_map "$name" "TUNIT1='<mK>'"
plots 46 "$name"
equal "$(xmllint --xpath 'string(//*[local-name()="title"])' plot.svg)" $'a<b>&"c"\n??\xc3\xa9.fits'
holds plot.svg '&lt;mK&gt;\^2'
equal "$(geodet spectrum "$name" | grep -vc '^#')" 48

write_map map.fits
plots 1 map.fits --lmax 0
plots 3 map.fits --lmax 2
plots 46 map.fits map.fits --column2 2
for value in 0 1e-150 1e150; do
    write_map flat.fits type=D first=$value
    plots 46 flat.fits
done

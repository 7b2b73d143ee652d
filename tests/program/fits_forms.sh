# Every form of one sky gives the very same spectrum.
source "$(dirname "$0")/lib.sh"
needs_fits

# reads_as EXPECTED_FILE ARGUMENT...
reads_as() {
    succeeds geodet spectrum --remove-monopole "${@:2}"
    values "$out" | cmp -s - "$1" || fail "another spectrum from: ${*:2}"
}

# form EXPECTED_FILE SETTING...
form() {
    echo "form: ${*:2}"
    write_map form.fits "${@:2}"
    reads_as "$1" form.fits
}

write_map plain.fits
write_map mask.fits first=mask
geodet spectrum --remove-monopole plain.fits | values >whole
geodet spectrum --remove-monopole plain.fits --mask mask.fits | values >masked
equal "$(wc -l <whole)" 48
if cmp -s whole masked; then fail "the mask did nothing"; fi

for order in ring nest; do
    for type in E D; do
        for cell in 1 1024; do
            form whole order=$order type=$type cell=$cell
            form masked order=$order type=$type cell=$cell holes=-1.6375e30
        done
        form masked order=$order type=$type holes=nan
    done
    # An ASCII table comes only near, since CFITSIO's parser does not round correctly.
    write_map ascii.fits order=$order type=T holes=-1.6375e30
    succeeds geodet spectrum --remove-monopole ascii.fits
    agree <(values "$out") masked 1e-11
    for index in I J K; do
        form masked order=$order index=$index holes=absent
    done
    form masked order=$order index=J cell=1024 holes=nan
    for type in L B J D; do
        write_map weights.fits first=mask order=$order type=$type
        reads_as masked plain.fits --mask weights.fits
    done
done
form whole "ORDERING='ring'" "POLCCONV='IAU'"
form whole order=nest "ORDERING='NEST'" "POLCCONV='COSMO'"
form whole order=nest "ORDERING='Nested'"
form whole type=I NSIDE= PIXTYPE= INDXSCHM=
for labels in ORDERING= 'ORDERING= PIXTYPE='; do
    read -ra words <<<"$labels"
    write_map form.fits order=nest "${words[@]}"
    refuses 'no ORDERING.*--ordering nest' spectrum form.fits
    reads_as whole form.fits --ordering nest
done
reads_as whole plain.fits --ordering nest
form masked index=J holes=absent INDXSCHM= "OBJECT='PARTIAL'"
form masked index=J holes=absent INDXSCHM= "OBJECT='PARTIAL'" "TTYPE1='INDEX'"
form whole index=K INDXSCHM=
form whole index=K "INDXSCHM='IMPLICIT'" "OBJECT='PARTIAL'"
form masked holes=-9999 BAD_DATA=-9999.
form masked type=J holes=-9999 TNULL1=-9999

# The pixels of this map are all zero, and so is their sum.
write_map sum.fits first=0 second=0 "DATASUM='0'"
succeeds geodet spectrum sum.fits
equal "$(<"$err")" ""
write_map form.fits "DATASUM='0'"
refuses 'form.fits: .*DATASUM.*--ignore-checksum' spectrum form.fits
refuses 'form.fits: .*DATASUM' reorder form.fits --order nest -o nest.fits
reads_as whole form.fits --ignore-checksum

write_map galactic.fits "COORDSYS='G'"
for frame in GALACTIC GAL unknown; do
    write_map other.fits first=mask "COORDSYS='$frame'"
    reads_as masked galactic.fits --mask other.fits
    equal "$(<"$err")" ""
done
for pair in E:ecliptic C:equatorial CEL:equatorial icrs:equatorial SUPERGAL:SUPERGAL; do
    write_map other.fits first=mask "COORDSYS='${pair%:*}'"
    for inputs in 'galactic.fits other.fits' 'plain.fits galactic.fits --mask other.fits'; do
        read -ra words <<<"$inputs"
        refuses "galactic.fits is in Galactic .* other.fits is in ${pair#*:}" spectrum "${words[@]}"
    done
done
reads_as masked galactic.fits --mask other.fits --ignore-coordsys

write_map infinite.fits holes=inf
reads_as masked infinite.fits --mask mask.fits

for partial in index= index=K; do
    write_map swapped.fits first=swirl second=ripple $partial
    reads_as whole swapped.fits --column 2
    reads_as whole swapped.fits --column second
done

# CFITSIO would take these names as commands, or as hints of another compression.
mkdir '~' ftp:
for name in 'a[1].fits' '!a.fits' 'a|b.fits' 'a.fits+1' 'a(b).fits' ' a.fits' \~/a.fits \
    ftp://a.fits - stdin; do
    cp plain.fits "./$name"
    reads_as whole -- "$name"
done
for name in plain.fits.gz plain.Zodi.fits.gz; do
    gzip <plain.fits >$name
    reads_as whole $name
done

# More pixels than the reader takes at a time, and the smallest map.
for nside in 1 64; do
    write_map ring.fits nside=$nside
    write_map nest.fits nside=$nside order=nest cell=12
    geodet spectrum --remove-monopole ring.fits | values >expected
    reads_as expected nest.fits
done

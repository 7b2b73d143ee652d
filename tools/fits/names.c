#include "names.h"

#include <ctype.h>
#include <string.h>

/* `list` has a space before and after each word. */
static bool is_among(const char *word, const char *list) {
    char spaced[FITS_TEXT_BYTES + 2];
    snprintf(spaced, sizeof spaced, " %s ", word);
    return strcasestr(list, spaced);
}

/* Takes the next run of letters, or of digits. False at the end. */
static bool next_word(const char **rest, char word[FITS_TEXT_BYTES]) {
    const char *start = *rest;
    while (*start && !isalnum((unsigned char)*start))
        start++;
    const char *end = start;
    while (isdigit((unsigned char)*start) ? isdigit((unsigned char)*end)
                                          : isalpha((unsigned char)*end))
        end++;
    snprintf(word, FITS_TEXT_BYTES, "%.*s", (int)(end - start), start);
    *rest = end;
    return end > start;
}

static column_meaning meaning_of_word(const char *word) {
    static const char *const words[] = {
        [MEANS_I] = " I T TEMP TEMPERATURE INTENSITY ISTOKES STOKESI IMAP TMAP ",
        [MEANS_Q] = " Q QSTOKES STOKESQ QPOL QPOLARISATION QPOLARIZATION QMAP ",
        [MEANS_U] = " U USTOKES STOKESU UPOL UPOLARISATION UPOLARIZATION UMAP ",
        [MEANS_OTHER] = " MASK TMASK PMASK V ANG ANGLE BETA TAU EBV CHANNEL ENERGY BIN PROB "
                        "PROBDENSITY DISTMU ",
        [MEANS_ANCILLARY] =
            " HIT HITS NHIT NHITS OBS NOBS COUNT COUNTS EXPOSURE COV COVARIANCE VAR VARIANCE IVAR "
            "SIG SIGMA ERR ERROR SERROR RMS STD STDDEV UNC WEIGHT WEIGHTS FLAG FLAGS CHISQ II IQ "
            "IU QQ QU UU TT TQ TU DISTSIGMA DISTNORM RA DEC GLON GLAT THETA PHI ",
        [MEANS_PIXEL] =
            " PIXEL PIXELS PIX IPIX PIXNUM PIXID HPX HPIX HPXPIX HPXPIXEL HPXIDX HEALPIX "
            "HEALPIXEL HEALPIXID HPXINDEX INDEX IDX ",
        [MEANS_UNIQ] = " UNIQ NUNIQ "};
    for (int meaning = MEANS_I; meaning <= MEANS_UNIQ; meaning++)
        if (is_among(word, words[meaning]))
            return (column_meaning)meaning;
    return MEANS_UNKNOWN;
}

/* Q_RMS is no Q, and HITS_PER_PIXEL no pixel number. */
column_meaning meaning_of(const char *name) {
    bool has[MEANS_UNIQ + 1] = {false};
    bool only_numbering = true;
    char word[FITS_TEXT_BYTES];
    while (next_word(&name, word)) {
        const column_meaning meaning = meaning_of_word(word);
        has[meaning] = true;
        only_numbering &= meaning >= MEANS_PIXEL || isdigit((unsigned char)*word) ||
                          is_among(word, " ID NO NUM NUMBER RING NEST NESTED HP ");
    }
    if (only_numbering && (has[MEANS_UNIQ] || has[MEANS_PIXEL]))
        return has[MEANS_UNIQ] ? MEANS_UNIQ : MEANS_PIXEL;
    if (has[MEANS_ANCILLARY] || (has[MEANS_Q] && has[MEANS_U]))
        return MEANS_ANCILLARY;
    if (has[MEANS_OTHER])
        return MEANS_OTHER;
    return has[MEANS_Q] ? MEANS_Q : has[MEANS_U] ? MEANS_U : has[MEANS_I] ? MEANS_I : MEANS_UNKNOWN;
}

static bool next_qualifier(const char **rest, char word[FITS_TEXT_BYTES]) {
    while (next_word(rest, word)) {
        const column_meaning meaning = meaning_of_word(word);
        if ((meaning < MEANS_I || meaning > MEANS_U) &&
            !is_among(word, " STOKES POL POLARISATION POLARIZATION "))
            return true;
    }
    return false;
}

bool same_stokes_set(const char *first, const char *second) {
    char words[2][FITS_TEXT_BYTES];
    for (;;) {
        const bool more = next_qualifier(&first, words[0]);
        if (more != next_qualifier(&second, words[1]) || strcasecmp(words[0], words[1]) != 0)
            return false;
        if (!more)
            return true;
    }
}

const char *frame_of(const char *coordinates) {
    if (is_among(coordinates, " G GAL GALACTIC "))
        return "Galactic";
    if (is_among(coordinates, " E ECL ECLIPTIC "))
        return "ecliptic";
    if (is_among(coordinates, " C Q CEL CELESTIAL EQ EQU EQUATORIAL ICRS FK5 J2000 RADEC "))
        return "equatorial";
    return is_among(coordinates, " UNKNOWN UNDEFINED NONE N/A ") ? "" : coordinates;
}

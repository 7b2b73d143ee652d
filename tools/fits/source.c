#include "source.h"

#include "failure.h"
#include "screen.h"

#include <errno.h>
#include <fcntl.h>
#include <geodet/geodet.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

enum {
    MOST_HDUS = 1000,
    LEAD_BYTES = 64 << 20, /* of a gzip file, within which its map's header ends */
    MOST_TABLES = 8,       /* after that, it holds at most so many times that table */
    BEST_DEFLATE_RATIO = 1032,
    PIECE_BYTES = 1 << 20
};

struct fits_source {
    const char *path;
    fitsfile *fits;
    int users;
    int descriptor; /* of the plain file, or of what is unpacked */
    int64_t bytes;  /* behind the descriptor */
    int64_t disk_bytes;
    gzFile packed;   /* null once it is all unpacked */
    int reached;     /* the last HDU whose header has been screened and read */
    int stop_status; /* CFITSIO's, from the last seek that found nothing */
};

static bool starts_as_fits(const char *start, size_t bytes) {
    static const char signature[] = "SIMPLE  =";
    return bytes >= strlen(signature) && !memcmp(start, signature, strlen(signature));
}

static fits_status check_signature(fits_source *source, bool *gzipped, fits_cause *cause) {
    struct stat status;
    if (source->descriptor < 0 || fstat(source->descriptor, &status) != 0)
        return BAD_FILE(cause, source->path, "%s", strerror(errno));
    if (!S_ISREG(status.st_mode))
        return BAD_FILE(cause, source->path, "it is not a regular file");
    if (status.st_size == 0)
        return BAD_FILE(cause, source->path, "not a FITS file: it is empty");
    char start[16] = {0};
    if (pread(source->descriptor, start, sizeof start, 0) < 0)
        return BAD_FILE(cause, source->path, "%s", strerror(errno));
    source->disk_bytes = status.st_size;
    *gzipped = !strncmp(start, "\x1f\x8b", 2);
    if (!*gzipped && !starts_as_fits(start, sizeof start))
        return BAD_FILE(cause, source->path, "not a FITS file");
    return FITS_OK;
}

static fits_status cannot_unpack(const fits_source *source, fits_cause *cause) {
    return FITS_FAIL(FITS_NO_RESOURCE, cause, source->path, "cannot unpack it in memory: %s",
                     strerror(errno));
}

static fits_status unpack_piece(fits_source *source, char *piece, fits_cause *cause) {
    const int count = gzread(source->packed, piece, PIECE_BYTES);
    int problem = Z_OK;
    (void)gzerror(source->packed, &problem);
    if (count < 0 || problem != Z_OK)
        return BAD_FILE(cause, source->path, "the gzip file is truncated or damaged");
    if (source->bytes == 0 && !starts_as_fits(piece, (size_t)count))
        return BAD_FILE(cause, source->path, "the gzip file holds no FITS file");
    for (ssize_t done = 0, written = 0; done < count; done += written) {
        written = write(source->descriptor, piece + done, (size_t)(count - done));
        if (written < 0)
            return cannot_unpack(source, cause);
    }
    source->bytes += count;
    if (count < PIECE_BYTES) {
        (void)gzclose(source->packed);
        source->packed = NULL;
    }
    return FITS_OK;
}

/* Until the file ends, or more than `most` bytes are there. */
static fits_status unpack(fits_source *source, int64_t most, fits_cause *cause) {
    char *piece = malloc(PIECE_BYTES);
    fits_status status = piece ? FITS_OK : NO_MEMORY(cause, source->path);
    while (status == FITS_OK && source->packed && source->bytes <= most)
        status = unpack_piece(source, piece, cause);
    free(piece);
    return status;
}

/* Into a file that lives in memory: given a buffer instead, CFITSIO ignores damage to the last
 * header, and reads past the buffer's end. */
static fits_status start_unpacking(fits_source *source, fits_cause *cause) {
    source->packed = gzdopen(source->descriptor, "rb");
    if (source->packed)
        source->descriptor = memfd_create("unpacked", MFD_CLOEXEC);
    if (!source->packed || source->descriptor < 0)
        return cannot_unpack(source, cause);
    return unpack(source, LEAD_BYTES, cause);
}

/* Even for a disk file, CFITSIO expands "~", tries other suffixes and picks a decompressor by the
 * name. So it is given the name of an open descriptor, and never the user's. */
static fits_status open_descriptor(fits_source *source, fits_cause *cause) {
    char name[32];
    snprintf(name, sizeof name, "/proc/self/fd/%d", source->descriptor);
    int status = 0;
    source->reached = 1;
    return from_cfitsio(fits_open_diskfile(&source->fits, name, READONLY, &status), source->path,
                        "the FITS header is truncated or damaged", cause);
}

static fits_status start(fits_source *source, fits_cause *cause) {
    bool gzipped = false;
    FITS_TRY(check_signature(source, &gzipped, cause));
    if (gzipped)
        FITS_TRY(start_unpacking(source, cause));
    else
        source->bytes = source->disk_bytes;
    return open_descriptor(source, cause);
}

fits_status source_open(const char *path, fits_source **source, fits_cause *cause) {
    fits_source *opened = malloc(sizeof *opened);
    if (!opened)
        return NO_MEMORY(cause, path);
    *opened =
        (fits_source){.path = path, .users = 1, .descriptor = open(path, O_RDONLY | O_NONBLOCK)};
    const fits_status status = start(opened, cause);
    if (status == FITS_OK)
        *source = opened;
    else
        source_close(opened);
    return status;
}

fitsfile *source_fits(const fits_source *source) {
    return source->fits;
}

fits_status source_return(fits_source *source, int hdu, fits_cause *cause) {
    int status = 0;
    return from_cfitsio(fits_movabs_hdu(source->fits, hdu, NULL, &status), source->path,
                        "a header is damaged", cause);
}

fits_status source_seek(fits_source *source, int hdu, bool *found, fits_cause *cause) {
    *found = false;
    FITS_TRY(source_return(source, hdu < source->reached ? hdu : source->reached, cause));
    for (; source->reached < hdu; source->reached++) {
        if (source->reached > MOST_HDUS)
            return BAD_FILE(cause, source->path, "it has more than %d header and data units",
                            MOST_HDUS);
        LONGLONG end = 0;
        int status = 0;
        if (fits_get_hduaddrll(source->fits, NULL, NULL, &end, &status) == 0)
            FITS_TRY(fits_screen_header(source->path, source->descriptor, end, cause));
        source->stop_status = fits_movrel_hdu(source->fits, 1, NULL, &status);
        if (status != 0)
            return FITS_OK;
    }
    *found = true;
    return FITS_OK;
}

static double read_number(const fits_source *source, const char *key, double otherwise) {
    int status = 0;
    double number = 0;
    return fits_read_key(source->fits, TDOUBLE, key, &number, NULL, &status) ? otherwise : number;
}

/* From the keywords, in floating point: CFITSIO's own product can wrap. */
static double data_bytes(const fits_source *source) {
    const double axes = read_number(source, "NAXIS", 0);
    double elements = axes > 0;
    for (int axis = 1; axis <= axes && axis <= 999; axis++) {
        char key[FLEN_KEYWORD];
        snprintf(key, sizeof key, "NAXIS%d", axis);
        elements *= read_number(source, key, 0);
    }
    const double bits = read_number(source, "BITPIX", 8);
    return (elements + read_number(source, "PCOUNT", 0)) * read_number(source, "GCOUNT", 1) *
           (bits < 0 ? -bits : bits) / 8;
}

/* Gives where the current HDU's data ends. */
static fits_status check_data(const fits_source *source, LONGLONG *end, fits_cause *cause) {
    LONGLONG start = 0;
    int status = 0;
    FITS_TRY(from_cfitsio(fits_get_hduaddrll(source->fits, NULL, &start, end, &status),
                          source->path, "a header is damaged", cause));
    const double available =
        source->packed ? (double)source->disk_bytes * BEST_DEFLATE_RATIO : (double)source->bytes;
    const double claimed = data_bytes(source);
    /* CFITSIO reads whole blocks, so the padding must be there too. */
    if (!(claimed >= 0 && (double)start + claimed <= (double)*end && (double)*end <= available))
        return BAD_FILE(cause, source->path,
                        "the file is truncated: it ends before the %.0f bytes that a header claims",
                        claimed);
    return FITS_OK;
}

fits_status source_lacks_table(const fits_source *source, fits_cause *cause) {
    if (source->packed)
        return BAD_FILE(cause, source->path,
                        "no table of pixels in the first %d MiB of the gzip file; unpack it first",
                        LEAD_BYTES >> 20);
    LONGLONG end = 0;
    if (data_bytes(source) > 0 && check_data(source, &end, cause) == FITS_OK &&
        end == source->bytes)
        return BAD_FILE(cause, source->path,
                        "no table of pixels: it holds an image, and a HEALPix map must be a table");
    (void)from_cfitsio(source->stop_status ? source->stop_status : END_OF_FILE, source->path,
                       "no table of pixels: the file is truncated, or is not a HEALPix map", cause);
    return FITS_BAD_FILE;
}

fits_status source_load(fits_source *source, fits_cause *cause) {
    LONGLONG end = 0;
    FITS_TRY(check_data(source, &end, cause));
    if (!source->packed)
        return FITS_OK;
    geodet_device_info host;
    geodet_device_info_init(&host, sizeof host);
    if (geodet_device_describe(GEODET_HOST, &host) != GEODET_OK)
        return FITS_FAIL(FITS_NO_RESOURCE, cause, source->path, "%s", geodet_last_error());
    const int64_t room = host.memory_bytes / 2;
    if (end > room)
        return FITS_FAIL(
            FITS_NO_RESOURCE, cause, source->path,
            "unpacked, it does not fit: it takes %.4g GiB, over half of the host's memory",
            (double)end * 0x1p-30);
    const int64_t allowed = LEAD_BYTES + MOST_TABLES * end;
    int hdu = 0;
    int status = 0;
    fits_get_hdu_num(source->fits, &hdu);
    fits_close_file(source->fits, &status);
    source->fits = NULL;
    FITS_TRY(unpack(source, allowed < room ? allowed : room, cause));
    if (source->packed)
        return BAD_FILE(cause, source->path,
                        "it unpacks to more than %" PRId64
                        " bytes, though its map ends at %lld; unpack it first",
                        source->bytes, end);
    FITS_TRY(open_descriptor(source, cause));
    bool found = false;
    FITS_TRY(source_seek(source, hdu, &found, cause));
    return found ? check_data(source, &end, cause) : source_lacks_table(source, cause);
}

fits_status source_check_all(fits_source *source, int *hdus, fits_cause *cause) {
    LONGLONG end = 0;
    for (*hdus = 0;; ++*hdus) {
        bool found = false;
        FITS_TRY(source_seek(source, *hdus + 1, &found, cause));
        if (!found)
            break;
        FITS_TRY(check_data(source, &end, cause));
    }
    /* CFITSIO takes a header that never ends for the end of the file. */
    int status = source->stop_status;
    if (status == END_OF_FILE)
        status = fits_starts_extension(source->descriptor, end) ? NO_END : 0;
    return from_cfitsio(status, source->path, "a later header is damaged", cause);
}

fits_source *source_share(fits_source *source) {
    source->users++;
    return source;
}

void source_close(fits_source *source) {
    if (!source || --source->users > 0)
        return;
    int status = 0;
    if (source->fits)
        fits_close_file(source->fits, &status);
    if (source->packed)
        (void)gzclose(source->packed);
    if (source->descriptor >= 0)
        close(source->descriptor);
    free(source);
}

#include "fits_source.h"

#include "fits_screen.h"

#include "program/cli.h"
#include "program/output.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

enum {
    MOST_UNITS = 1000,
    LEAD_BYTES = 64 << 20, /* of a gzip file, within which its first table's header ends */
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
    gzFile packed; /* null once it is all unpacked */
};

void fits_require(const char *path, int status, const char *meaning) {
    if (status == 0)
        return;
    char text[FLEN_STATUS];
    fits_get_errstatus(status, text);
    die("%s: %s (CFITSIO: %s)", path, meaning, text);
}

static bool starts_as_fits(const char *start, size_t bytes) {
    static const char signature[] = "SIMPLE  =";
    return bytes >= strlen(signature) && !memcmp(start, signature, strlen(signature));
}

/* Returns whether the file is gzipped. */
static bool check_signature(fits_source *it) {
    const int descriptor = it->descriptor;
    struct stat status;
    if (descriptor < 0 || fstat(descriptor, &status) != 0)
        die("cannot read %s: %s", it->path, strerror(errno));
    if (!S_ISREG(status.st_mode))
        die("cannot read %s: it is not a regular file", it->path);
    if (status.st_size == 0)
        die("%s: not a FITS file: it is empty", it->path);
    char start[16] = {0};
    if (pread(descriptor, start, sizeof start, 0) < 0)
        die("cannot read %s: %s", it->path, strerror(errno));
    it->disk_bytes = status.st_size;
    const bool compressed = !strncmp(start, "\x1f\x8b", 2);
    if (!compressed && !starts_as_fits(start, sizeof start))
        die("%s: not a FITS file", it->path);
    return compressed;
}

/* Until the file ends, or more than `most` bytes are there. */
static void unpack(fits_source *it, int64_t most) {
    char *piece = allocate_zeroed(PIECE_BYTES, 1);
    while (it->packed && it->bytes <= most) {
        const int count = gzread(it->packed, piece, PIECE_BYTES);
        int problem = Z_OK;
        (void)gzerror(it->packed, &problem);
        if (count < 0 || problem != Z_OK)
            die("%s: the gzip file is truncated or damaged", it->path);
        if (it->bytes == 0 && !starts_as_fits(piece, (size_t)count))
            die("%s: the gzip file holds no FITS file", it->path);
        if (!write_whole(it->descriptor, piece, (size_t)count))
            die("%s: cannot unpack it in memory: %s", it->path, strerror(errno));
        it->bytes += count;
        if (count < PIECE_BYTES) {
            (void)gzclose(it->packed);
            it->packed = NULL;
        }
    }
    free(piece);
}

/* False after the last. */
static bool next_unit(const fits_source *it, int *type, int *status) {
    int number = 0;
    if (fits_get_hdu_num(it->fits, &number) > MOST_UNITS)
        die("%s: it has more than %d header and data units", it->path, MOST_UNITS);
    LONGLONG end = 0;
    if (fits_get_hduaddrll(it->fits, NULL, NULL, &end, status) == 0)
        fits_screen_header(it->path, it->descriptor, end);
    return fits_movrel_hdu(it->fits, 1, type, status) == 0;
}

static void find_first_table(fits_source *it) {
    int status = 0;
    for (int type = IMAGE_HDU; type == IMAGE_HDU && next_unit(it, &type, &status);) {
    }
    if (status != 0 && it->packed)
        die("%s: no table of pixels in the first %d MiB of the gzip file; unpack it first",
            it->path, LEAD_BYTES >> 20);
    fits_require(it->path, status,
                 "no table of pixels: the file is truncated, or is not a HEALPix map");
}

/* Even for a disk file, CFITSIO expands "~", tries other suffixes and picks a decompressor by the
 * name. So it is given the name of an open descriptor, and never the user's. */
static void open_descriptor(fits_source *it) {
    char name[32];
    snprintf(name, sizeof name, "/proc/self/fd/%d", it->descriptor);
    int status = 0;
    fits_open_diskfile(&it->fits, name, READONLY, &status);
    fits_require(it->path, status, "the FITS header is truncated or damaged");
    find_first_table(it);
}

/* Into a file that lives in memory: given a buffer instead, CFITSIO ignores damage to the last
 * header, and reads past the buffer's end. */
static void start_unpacking(fits_source *it) {
    it->packed = gzdopen(it->descriptor, "rb");
    it->descriptor = memfd_create("unpacked", MFD_CLOEXEC);
    if (!it->packed || it->descriptor < 0)
        die("%s: cannot unpack it in memory: %s", it->path, strerror(errno));
    unpack(it, LEAD_BYTES);
}

fits_source *fits_source_open(const char *path) {
    fits_source *it = allocate_zeroed(1, sizeof *it);
    *it = (fits_source){.path = path, .users = 1, .descriptor = open(path, O_RDONLY | O_NONBLOCK)};
    if (check_signature(it))
        start_unpacking(it);
    else
        it->bytes = it->disk_bytes;
    open_descriptor(it);
    return it;
}

fitsfile *fits_source_table(const fits_source *source) {
    return source->fits;
}

static double read_number(const fits_source *it, const char *key, double otherwise) {
    int status = 0;
    double number = 0;
    return fits_read_key(it->fits, TDOUBLE, key, &number, NULL, &status) ? otherwise : number;
}

/* From the keywords, in floating point: CFITSIO's own product can wrap. */
static double data_bytes(const fits_source *it) {
    const double axes = read_number(it, "NAXIS", 0);
    double elements = axes > 0;
    for (int axis = 1; axis <= axes && axis <= 999; axis++) {
        char key[FLEN_KEYWORD];
        snprintf(key, sizeof key, "NAXIS%d", axis);
        elements *= read_number(it, key, 0);
    }
    const double bits = read_number(it, "BITPIX", 8);
    return (elements + read_number(it, "PCOUNT", 0)) * read_number(it, "GCOUNT", 1) *
           (bits < 0 ? -bits : bits) / 8;
}

/* Returns where the current unit's data ends. */
static double check_unit(const fits_source *it) {
    LONGLONG start = 0;
    LONGLONG end = 0;
    int status = 0;
    fits_require(it->path, fits_get_hduaddrll(it->fits, NULL, &start, &end, &status),
                 "a header is damaged");
    const double available =
        it->packed ? (double)it->disk_bytes * BEST_DEFLATE_RATIO : (double)it->bytes;
    const double claimed = data_bytes(it);
    /* CFITSIO reads whole blocks, so the padding must be there too. */
    if (!(claimed >= 0 && (double)start + claimed <= (double)end && (double)end <= available))
        die("%s: the file is truncated: it ends before the %.0f bytes that a header claims",
            it->path, claimed);
    return (double)end;
}

static double host_memory(void) {
    geodet_device_info info;
    geodet_device_info_init(&info, sizeof info);
    require_ok(geodet_device_describe(GEODET_HOST, &info));
    return (double)info.memory_bytes;
}

void fits_source_load(fits_source *source) {
    const double end = check_unit(source);
    if (!source->packed)
        return;
    const double room = host_memory() / 2;
    const double allowed = LEAD_BYTES + MOST_TABLES * end;
    if (end > room)
        die("%s: unpacked, it does not fit: it takes %.4g GiB, over half of the host's memory",
            source->path, end * 0x1p-30);
    int status = 0;
    fits_close_file(source->fits, &status);
    source->fits = NULL;
    unpack(source, (int64_t)(allowed < room ? allowed : room));
    if (source->packed)
        die("%s: it unpacks to more than %" PRId64
            " bytes, though its map ends at %.0f; unpack it first",
            source->path, source->bytes, end);
    open_descriptor(source);
    check_unit(source);
}

void fits_source_check_units(const fits_source *source) {
    int table = 0;
    int status = 0;
    fits_get_hdu_num(source->fits, &table);
    fits_movabs_hdu(source->fits, 1, NULL, &status);
    double end = 0;
    do
        end = check_unit(source);
    while (next_unit(source, NULL, &status));
    /* CFITSIO takes a header that never ends for the end of the file. */
    if (status == END_OF_FILE)
        status = fits_starts_extension(source->descriptor, (int64_t)end) ? NO_END : 0;
    fits_require(source->path, status, "a later header is damaged");
    status = 0;
    fits_require(source->path, fits_movabs_hdu(source->fits, table, NULL, &status),
                 "the table is damaged");
}

fits_source *fits_source_share(fits_source *source) {
    source->users++;
    return source;
}

void fits_source_close(fits_source *source) {
    if (--source->users > 0)
        return;
    int status = 0;
    fits_close_file(source->fits, &status);
    close(source->descriptor);
    free(source);
}

/* The first field picks a command, and the others make the file that it reads: "KEY=VALUE" is a
 * card, "END" ends a header, and "#TEXT" is a block of data that repeats the text. Raw bytes would
 * seldom get past the first card. A capital letter for the command gzips the file. */
#include "harness.h"

#include "program/commands.h"
#include "program/output.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zlib.h>

enum { CARD = 80, BLOCK = 2880 };

void discard(output_file *file) __asm__("__wrap_output_commit");
void discard(output_file *file) {
    INSIST(fclose(file->stream) == 0 && file->size > 0);
    free(file->bytes);
}

static void put_field(gzFile file, const char *field) {
    const int key = (int)strcspn(field, "=");
    const char *value = field + key + 1;
    char card[CARD + 1];
    if (*field == '#') {
        for (size_t i = 0; i < BLOCK; i++)
            gzputc(file, field[1] ? field[1 + i % strlen(field + 1)] - '0' : 0);
        return;
    }
    if (field[key])
        (void)snprintf(card, sizeof card, "%-8.*s= %*s", key, field, *value == '\'' ? 0 : 20,
                       value);
    else
        (void)snprintf(card, sizeof card, "%s", field);
    gzprintf(file, "%-80s", card);
    while (strcmp(field, "END") == 0 && gztell(file) % BLOCK != 0)
        gzprintf(file, "%80s", "");
}

static int run_one_command(int argc, char **argv) {
    (void)argc;
    char *path = argv[1];
    switch (tolower((unsigned char)argv[0][0])) {
    case 'p':
        return spectrum_command(4, (char *[]){"", path, "--pol", "--lmax=2", NULL});
    case 'm':
        return smooth_command(5, (char *[]){"", path, "--fwhm=1deg", "--lmax=2", "-oz.fits", NULL});
    case 'r':
        return reorder_command(4, (char *[]){"", path, "--order=nest", "-oz.fits", NULL});
    default:
        return spectrum_command(4, (char *[]){"", path, "--lmax=2", "-oz.fits", NULL});
    }
}

/* A few cards can describe a partial sky of any size, which is then honest but slow. */
geodet_status allocate(geodet_array *array) __asm__("__real_geodet_array_allocate");
geodet_status allocate_little(geodet_array *array) __asm__("__wrap_geodet_array_allocate");
geodet_status allocate_little(geodet_array *array) {
    return array->ndim == 2 && array->shape[1] > 1 << 14 ? GEODET_ERROR_MEMORY : allocate(array);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    int count = 0;
    char **fields = harness_fields(data, size, &count);
    const int descriptor = memfd_create("map", 0);
    gzFile file = gzdopen(dup(descriptor), isupper((unsigned char)fields[0][0]) ? "wb1" : "wbT");
    INSIST(file && setenv("GEODET_BACKEND", "reference", 0) == 0);
    for (int i = 1; i < count; i++)
        put_field(file, fields[i]);
    INSIST(gzclose(file) == Z_OK);
    char path[32];
    (void)snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
    harness_accepted += harness_run(run_one_command, 2, (char *[]){fields[0], path}) == 0;
    INSIST(close(descriptor) == 0);
    return 0;
}

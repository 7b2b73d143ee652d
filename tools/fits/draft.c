#include "draft.h"

#include "failure.h"

#include <stdlib.h>
#include <string.h>

enum { FITS_BLOCK = 2880, GROWTH = 1024 * FITS_BLOCK };

static const char OUTPUT[] = "the output";

static _Thread_local const fits_draft *growing; /* the callback has no argument for it */

/* CFITSIO reads blocks that it has not written yet, and on a disk those would be zero. */
static void *grow_zeroed(void *memory, size_t bytes) {
    char *grown = realloc(memory, bytes);
    if (grown && bytes > growing->capacity)
        memset(grown + growing->capacity, 0, bytes - growing->capacity);
    return grown;
}

fits_status draft_begin(fits_draft *draft, fits_cause *cause) {
    *draft = (fits_draft){calloc(FITS_BLOCK, 1), FITS_BLOCK, NULL, 0};
    if (!draft->memory)
        return NO_MEMORY(cause, OUTPUT);
    growing = draft;
    fits_create_memfile(&draft->fits, &draft->memory, &draft->capacity, GROWTH, grow_zeroed,
                        &draft->status);
    return draft->status == 0 ? FITS_OK : draft_finish(draft, FITS_OK, NULL, cause);
}

fits_status draft_finish(fits_draft *draft, fits_status so_far, FILE *out, fits_cause *cause) {
    LONGLONG end = 0;
    int last = 0;
    if (draft->status == 0 && so_far == FITS_OK) {
        fits_flush_file(draft->fits, &draft->status);
        fits_get_num_hdus(draft->fits, &last, &draft->status);
        fits_movabs_hdu(draft->fits, last, NULL, &draft->status);
        fits_get_hduaddrll(draft->fits, NULL, NULL, &end, &draft->status);
    }
    if (draft->fits)
        fits_close_file(draft->fits, &draft->status);
    if (so_far == FITS_OK)
        so_far = from_cfitsio(draft->status, OUTPUT, "cannot make a FITS table", cause);
    if (so_far == FITS_OK && out)
        fwrite(draft->memory, 1, (size_t)end, out);
    free(draft->memory);
    growing = NULL;
    return so_far;
}

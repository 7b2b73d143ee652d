/* Reduced Gauss grids, as a word of case names:
 *
 *     octahedralN              ECMWF's
 *     reducedRINGSxMOST        rings that grow with sin(theta) to about MOST pixels
 *     raggedRINGSxMOST         rings of 1 to MOST pixels in no order, mirrored in the equator
 *     lopsidedRINGSxMOST       likewise, but not mirrored */
#pragma once

#include <geodet/grid.h>

#include <stdbool.h>

typedef enum reduced_kind { NOT_REDUCED, OCTAHEDRAL, REDUCED, RAGGED, LOPSIDED } reduced_kind;

/* Moves `text` past the word. It changes nothing if there is none. */
bool reduced_take(const char **text, reduced_kind *kind, int64_t *rings, int64_t *longitudes);

/* Writes a slash and the word. */
void reduced_write(char *text, size_t room, reduced_kind kind, int64_t rings, int64_t longitudes);

geodet_status reduced_create(reduced_kind kind, int64_t rings, int64_t longitudes,
                             geodet_grid **grid);

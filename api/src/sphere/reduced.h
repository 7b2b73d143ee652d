/* The degrees that a reduced Gauss grid resolves. */
#pragma once

#include <stdint.h>

/* As geodet_grid_lmax defines it. `starts` has each ring's first pixel, and then their count. */
int64_t reduced_lmax(const int64_t *starts, int64_t rings);

/* One line of progress on standard error, drawn only on a terminal and only for slow work. */
#pragma once

#include <geodet/core.h>

void progress_begin(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* A geodet_progress; it ignores `user`. */
void progress_update(void *user, double fraction);

/* Erases the line, so that other text can be printed. */
void progress_end(void);

/* The default call, reporting to this line. */
geodet_call progress_call(void);

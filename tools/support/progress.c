#include "progress.h"

#include "clock.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { BAR_WIDTH = 20, FIXED_WIDTH = BAR_WIDTH + 9, USUAL_COLUMNS = 80 };

static const double FIRST_DELAY_SECONDS = 0.2;
static const double REDRAW_SECONDS = 0.1;

static struct {
    char label[200];
    double next_draw;
    bool active;
    bool drawn;
} line;

void progress_begin(const char *format, ...) {
    progress_end();
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line.label, sizeof line.label, format, arguments);
    va_end(arguments);
    line.active = isatty(STDERR_FILENO);
    line.next_draw = seconds_now() + FIRST_DELAY_SECONDS;
}

/* A line that wrapped could not be erased. */
static int room_for_label(void) {
    struct winsize window = {0};
    const bool known = ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col > 0;
    const int columns = known ? window.ws_col : USUAL_COLUMNS;
    return columns > FIXED_WIDTH ? columns - FIXED_WIDTH : 0;
}

void progress_update(void *user, double fraction) {
    (void)user;
    if (!line.active || seconds_now() < line.next_draw)
        return;
    char bar[BAR_WIDTH + 1] = {0};
    for (int i = 0; i < BAR_WIDTH; i++)
        bar[i] = i + 1 <= fraction * BAR_WIDTH ? '#' : '.';
    fprintf(stderr, "\r[%s] %3.0f%% %.*s\033[K", bar, 100 * fraction, room_for_label(), line.label);
    line.drawn = true;
    line.next_draw = seconds_now() + REDRAW_SECONDS;
}

void progress_end(void) {
    if (line.drawn)
        fputs("\r\033[K", stderr);
    line.active = line.drawn = false;
}

geodet_call progress_call(void) {
    geodet_call call;
    geodet_call_init(&call, sizeof call);
    call.progress = progress_update;
    return call;
}

#include "plot.h"

#include "support/cli.h"
#include "support/escape.h"

#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum { WIDTH = 900, HEIGHT = 540, LEFT = 96, RIGHT = 864, TOP = 84, BOTTOM = 472 };
enum { MOST_TICKS = 8, MOST_DOTS = 130 };

#define INK "#1f2933"
#define FAINT_INK "#616e7c"
#define GRID "#e4e7eb"
#define MEASURED "#1c6fb8"
#define MODEL "#d9590b"
#define MINUS "&#8722;"
#define SPACE "&#160;"
#define ELL "<tspan font-style=\"italic\">&#8467;</tspan>"

/* The bounds and the step are of log10 of the value if the axis is logarithmic. */
typedef struct axis {
    double low, high, step;
    bool logarithmic;
} axis;

typedef struct frame {
    axis x, y;
    int64_t first, last;
} frame;

static double band_power(const double *spectrum, int64_t l) {
    const double power = (double)l * (double)(l + 1) / (2 * M_PI) * spectrum[l];
    return fmax(-DBL_MAX / 8, fmin(DBL_MAX / 8, power));
}

/* The least of 1, 2 or 5 times a power of ten that gives few enough ticks. */
static double round_step(double span) {
    const double rough = span / MOST_TICKS;
    const double decade = pow(10, floor(log10(rough)));
    const double digit = rough / decade;
    return decade * (digit <= 1 ? 1 : digit <= 2 ? 2 : digit <= 5 ? 5 : 10);
}

static axis power_axis(double least, double most) {
    axis y = {.logarithmic = least > 0 && most > 1e3 * least};
    if (y.logarithmic) {
        least = log10(least);
        most = log10(most);
        y.step = fmax(1, round_step(most - least));
    } else {
        least = fmin(least, 0);
        most = fmax(most, 0);
        if (most - least < 1e3 * DBL_MIN)
            most = 1;
        y.step = round_step(most - least);
    }
    y.low = floor(least / y.step) * y.step;
    y.high = ceil(most / y.step) * y.step;
    return y;
}

/* The monopole and dipole would dwarf the rest, so they show only when there is little else. */
static frame fit_frame(const spectrum_plot *plot) {
    frame f = {.first = plot->lmax > 2 ? 2 : 0, .last = plot->lmax};
    f.x.high = fmax(1, (double)plot->lmax);
    f.x.step = fmax(1, round_step(f.x.high));
    double least = INFINITY;
    double most = -INFINITY;
    const double *curves[] = {plot->measured, plot->model, NULL};
    for (const double **curve = curves; *curve; curve++) {
        for (int64_t l = f.first; l <= f.last; l++) {
            least = fmin(least, band_power(*curve, l));
            most = fmax(most, band_power(*curve, l));
        }
    }
    f.y = power_axis(least, most);
    return f;
}

static double x_of(const frame *f, double l) {
    return LEFT + (RIGHT - LEFT) * l / f->x.high;
}

static double y_of(const frame *f, double coordinate) {
    return BOTTOM - (BOTTOM - TOP) * ((coordinate - f->y.low) / (f->y.high - f->y.low));
}

static double y_of_power(const frame *f, const double *spectrum, int64_t l) {
    const double power = band_power(spectrum, l);
    return y_of(f, f->y.logarithmic ? log10(power) : power);
}

static void draw_line(FILE *out, double x1, double y1, double x2, double y2, const char *colour) {
    fprintf(out, "<path d=\"M%.1f %.1fL%.1f %.1f\" stroke=\"%s\"/>\n", x1, y1, x2, y2, colour);
}

/* The power of ten that the ticks of a linear axis share, and that its title carries. */
static int shared_exponent(const axis *y) {
    const int exponent = (int)floor(log10(fmax(-y->low, y->high)));
    return y->logarithmic || (exponent >= -1 && exponent <= 3) ? 0 : exponent;
}

static void draw_power_of_ten(FILE *out, int exponent) {
    fprintf(out, "10<tspan dy=\"-6\" font-size=\"10\">%s%d</tspan>", exponent < 0 ? MINUS : "",
            abs(exponent));
}

static void draw_power_tick(FILE *out, const axis *y, double tick) {
    if (y->logarithmic) {
        draw_power_of_ten(out, (int)lround(tick));
        return;
    }
    const double scale = pow(10, shared_exponent(y));
    const int decimals = (int)fmax(0, ceil(-log10(y->step / scale) - 0.01));
    fprintf(out, "%s%.*f", tick < 0 ? MINUS : "", decimals, fabs(tick) / scale);
}

static void draw_power_title(FILE *out, const axis *y, const char *unit) {
    const int exponent = shared_exponent(y);
    fprintf(out,
            "<text transform=\"translate(34 %d) rotate(-90)\" text-anchor=\"middle\" "
            "font-size=\"15\">" ELL "(" ELL " + 1) <tspan font-style=\"italic\">C</tspan>"
            "<tspan dy=\"4\" font-size=\"11\" font-style=\"italic\">&#8467;</tspan>"
            "<tspan dy=\"-4\">" SPACE "/ 2&#960;%s</tspan>",
            (TOP + BOTTOM) / 2, exponent || *unit ? SPACE " [" : "");
    if (exponent)
        draw_power_of_ten(out, exponent);
    fprintf(out, "<tspan dy=\"%d\">%s", exponent ? 6 : 0, exponent && *unit ? SPACE : "");
    put_xml_text(out, unit);
    fprintf(out, "%s</tspan></text>\n", exponent || *unit ? "]" : "");
}

static void draw_axes(FILE *out, const frame *f, const char *unit) {
    for (int i = 0; i * f->x.step <= f->x.high; i++) {
        const double x = x_of(f, i * f->x.step);
        draw_line(out, x, TOP, x, BOTTOM, i ? GRID : FAINT_INK);
        fprintf(out, "<text x=\"%.1f\" y=\"%d\" text-anchor=\"middle\">%.0f</text>\n", x,
                BOTTOM + 21, i * f->x.step);
    }
    const long lowest = lround(f->y.low / f->y.step);
    for (long i = lowest; i <= lround(f->y.high / f->y.step); i++) {
        const double tick = (double)i * f->y.step;
        const double y = y_of(f, tick);
        const bool strong = i == lowest || (i == 0 && !f->y.logarithmic);
        draw_line(out, LEFT, y, RIGHT, y, strong ? FAINT_INK : GRID);
        fprintf(out, "<text x=\"%d\" y=\"%.1f\" text-anchor=\"end\">", LEFT - 8, y + 4.5);
        draw_power_tick(out, &f->y, tick);
        fputs("</text>\n", out);
    }
    fprintf(out,
            "<text x=\"%d\" y=\"%d\" text-anchor=\"middle\" font-size=\"15\">multipole " ELL
            "</text>\n",
            (LEFT + RIGHT) / 2, BOTTOM + 48);
    draw_power_title(out, &f->y, unit);
}

static void draw_curve(FILE *out, const frame *f, const double *spectrum, const char *colour,
                       double width) {
    fprintf(out,
            "<polyline fill=\"none\" stroke=\"%s\" stroke-width=\"%g\" stroke-linejoin=\"round\" "
            "points=\"",
            colour, width);
    for (int64_t l = f->first; l <= f->last; l++)
        fprintf(out, "%.2f,%.2f\n", x_of(f, (double)l), y_of_power(f, spectrum, l));
    fputs("\"/>\n", out);
}

static void draw_legend_entry(FILE *out, int x, const char *colour, const char *label) {
    fprintf(out,
            "<path d=\"M%d %dh26\" stroke=\"%s\" stroke-width=\"2.5\"/>"
            "<text x=\"%d\" y=\"%d\">%s</text>\n",
            x, TOP - 26, colour, x + 32, TOP - 22, label);
}

/* A long text gets a smaller font, so that it stays on the page. */
static void draw_heading(FILE *out, int y, double size, const char *colour, const char *text) {
    const double fitting = (RIGHT - LEFT) / (0.6 * (double)(strlen(text) + 1));
    fprintf(out, "<text x=\"%d\" y=\"%d\" font-size=\"%.1f\" fill=\"%s\">", LEFT, y,
            fmin(size, fitting), colour);
    put_xml_text(out, text);
    fputs("</text>\n", out);
}

void plot_spectrum(FILE *out, const spectrum_plot *plot) {
    const frame f = fit_frame(plot);
    fprintf(out,
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" "
            "viewBox=\"0 0 %d %d\" font-family=\"Helvetica, Arial, sans-serif\" font-size=\"13\" "
            "fill=\"" INK "\">\n<title>",
            WIDTH, HEIGHT, WIDTH, HEIGHT);
    put_xml_text(out, plot->title);
    fputs("</title>\n<rect width=\"100%\" height=\"100%\" fill=\"white\"/>\n", out);
    draw_heading(out, TOP - 46, 19, INK, plot->title);
    draw_heading(out, TOP - 22, 13, FAINT_INK, plot->subtitle);
    draw_axes(out, &f, plot->unit);

    const bool sparse = f.last - f.first < MOST_DOTS;
    draw_curve(out, &f, plot->measured, MEASURED, sparse ? 1.5 : 0.8);
    for (int64_t l = f.first; sparse && l <= f.last; l++)
        fprintf(out, "<circle cx=\"%.2f\" cy=\"%.2f\" r=\"2.5\" fill=\"" MEASURED "\"/>\n",
                x_of(&f, (double)l), y_of_power(&f, plot->measured, l));
    if (plot->model) {
        draw_curve(out, &f, plot->model, MODEL, 2.2);
        draw_legend_entry(out, RIGHT - 185, MEASURED, "recovered");
        draw_legend_entry(out, RIGHT - 70, MODEL, "model");
    }
    fputs("</svg>\n", out);
}

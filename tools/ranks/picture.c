#include "summary.h"

#include "support/escape.h"

#include <inttypes.h>

enum { CELL = 2, SIDE = CELL * PICTURE_SIDE, GAP = 24, CAPTION = 44, HEADING = 76, ACROSS = 4 };

static const char *const colours[] = {[MARK_WRONG] = "#d7301f", [MARK_STRAY] = "#6a3d9a"};
static const char window_style[] = "fill=\"#d4e6f4\" stroke=\"#2171b5\"";

static void draw_cells(FILE *out, const rank_finding *found, picture_mark mark) {
    fprintf(out, "<path class=\"%s\" fill=\"%s\" shape-rendering=\"crispEdges\" d=\"",
            mark == MARK_WRONG ? "wrong" : "stray", colours[mark]);
    for (int y = 0; y < PICTURE_SIDE; y++) {
        for (int x = 0; x < PICTURE_SIDE; x++) {
            const int start = x;
            while (x < PICTURE_SIDE && found->cells[y][x] == mark)
                x++;
            if (x > start)
                fprintf(out, "M%d %dH%dv%dH%dz", CELL * start, CELL * y, CELL * x, CELL,
                        CELL * start);
        }
    }
    fputs("\"/>\n", out);
}

static double scaled(int64_t part, int64_t whole) {
    return whole ? SIDE * (double)part / (double)whole : 0;
}

static void draw_rank(FILE *out, const rank_finding *found, int32_t rank) {
    const char *verdict = finding_verdict(found);
    fprintf(out, "<g id=\"rank%d\" transform=\"translate(%d %d)\">\n", rank,
            GAP + rank % ACROSS * (SIDE + GAP),
            HEADING + CAPTION + rank / ACROSS * (SIDE + CAPTION + GAP / 2));
    fprintf(out, "<text y=\"-24\" font-weight=\"%s\">rank %d", verdict ? "bold" : "normal", rank);
    if (found->tile != NO_TILE)
        fprintf(out, ", tile %" PRId64, found->tile);
    fprintf(out, ": %s</text>\n", verdict ? verdict : "pass");
    fprintf(out,
            "<text y=\"-8\" font-size=\"12\" fill=\"#555\">%" PRId64 " wrong of %" PRId64
            " &#215; %" PRId64 "</text>\n",
            found->report.mismatches, found->rows, found->columns);
    fprintf(out, "<rect width=\"%d\" height=\"%d\" fill=\"#f7f7f7\" stroke=\"#999\"/>\n", SIDE,
            SIDE);
    const rectangle *window = &found->window;
    fprintf(out, "<rect x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\" %s/>\n",
            scaled(window->left, found->columns), scaled(window->top, found->rows),
            scaled(window->columns, found->columns), scaled(window->rows, found->rows),
            window_style);
    draw_cells(out, found, MARK_WRONG);
    draw_cells(out, found, MARK_STRAY);
    fputs("</g>\n", out);
}

static void draw_key(FILE *out) {
    static const char *const labels[] = {"right", "wrong", "written outside the window"};
    for (int mark = MARK_NONE; mark <= MARK_STRAY; mark++) {
        fprintf(out, "<rect x=\"%d\" y=\"46\" width=\"12\" height=\"12\" ", GAP + 80 * mark);
        if (mark == MARK_NONE)
            fputs(window_style, out);
        else
            fprintf(out, "fill=\"%s\"", colours[mark]);
        fprintf(out, "/><text x=\"%d\" y=\"57\">%s</text>\n", GAP + 80 * mark + 18, labels[mark]);
    }
}

void draw_mismatches(FILE *out, const rank_finding *findings, int32_t ranks,
                     const diff_result *result) {
    const int width = GAP + (ranks < ACROSS ? ACROSS - 1 : ACROSS) * (SIDE + GAP);
    const int height =
        HEADING + (ranks + ACROSS - 1) / ACROSS * (SIDE + CAPTION + GAP / 2) + GAP / 2;
    fprintf(out,
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" "
            "font-family=\"sans-serif\" font-size=\"14\">\n"
            "<rect width=\"100%%\" height=\"100%%\" fill=\"white\"/>\n"
            "<text x=\"%d\" y=\"30\" font-size=\"16\" font-weight=\"bold\">",
            width, height, GAP);
    put_xml_text(out, result->name);
    fputs(" on ", out);
    put_xml_text(out, result->backend);
    fputs("</text>\n", out);
    draw_key(out);
    for (int32_t rank = 0; rank < ranks; rank++)
        draw_rank(out, &findings[rank], rank);
    fputs("</svg>\n", out);
}

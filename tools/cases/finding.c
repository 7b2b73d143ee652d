#include "finding.h"

#include "support/cli.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* An element of a small matrix covers several cells. One in a guard band has none. */
static void mark(rank_finding *found, int64_t at, picture_mark kind) {
    if (at < 0 || at >= found->rows * found->columns)
        return;
    const int64_t row = at / found->columns;
    const int64_t column = at % found->columns;
    const int64_t top = row * PICTURE_SIDE / found->rows;
    const int64_t left = column * PICTURE_SIDE / found->columns;
    for (int64_t y = top; y == top || y < (row + 1) * PICTURE_SIDE / found->rows; y++)
        for (int64_t x = left; x == left || x < (column + 1) * PICTURE_SIDE / found->columns; x++)
            found->cells[y][x] = (uint8_t)kind;
}

static int64_t in_matrix(const rank_finding *found, int64_t at) {
    const rectangle *window = &found->window;
    if (at < 0)
        return at;
    return (window->top + at / window->columns) * found->columns + window->left +
           at % window->columns;
}

geodet_status finding_compare(rank_finding *found, geodet_comparison comparison) {
    const int64_t elements = found->window.rows * found->window.columns;
    uint8_t *wrong = allocate_zeroed((size_t)elements, 1);
    geodet_array mismatches = *comparison.expected;
    mismatches.data = wrong;
    mismatches.dtype = GEODET_BOOL;
    comparison.mismatches = &mismatches;
    geodet_report *report = &found->report;
    const geodet_status status = geodet_compare(&comparison, report);
    for (int64_t at = 0; report->mismatches && at < elements; at++)
        if (wrong[at])
            mark(found, in_matrix(found, at), MARK_WRONG);
    free(wrong);
    report->largest_absolute_at = in_matrix(found, report->largest_absolute_at);
    report->largest_relative_at = in_matrix(found, report->largest_relative_at);
    return status;
}

geodet_status finding_inspect(rank_finding *found, const rank_site *site, int64_t element_bytes,
                              trespass *seen) {
    int64_t strays = 0;
    for (int64_t offset = -ARENA_GUARD; arena_next_stray(&site->output, &offset); strays++) {
        const int64_t at = (offset + ARENA_GUARD) / element_bytes - ARENA_GUARD / element_bytes;
        if (strays == 0 && seen->strays == 0)
            seen->first_stray = at;
        mark(found, at, MARK_STRAY);
        offset = (at + 1) * element_bytes;
    }
    seen->strays = strays > seen->strays ? strays : seen->strays;
    bool hold = true;
    TRY(arena_guards_hold(&site->workspace, &hold));
    seen->workspace_overrun |= !hold;
    return GEODET_OK;
}

void finding_add_trespass(rank_finding *found, const trespass *seen) {
    char *message = found->message;
    const size_t room = sizeof found->message;
    const int64_t first = seen->first_stray;
    found->report.elements = found->rows * found->columns;
    found->report.mismatches += seen->strays;
    if (seen->strays && first >= 0 && first < found->report.elements)
        snprintf(message, room,
                 "it wrote %" PRId64 " elements that are not its own, from [%" PRId64 ", %" PRId64
                 "]",
                 seen->strays, first / found->columns, first % found->columns);
    else if (seen->strays)
        snprintf(message, room, "it wrote %s its output", first < 0 ? "before" : "past");
    else if (seen->workspace_overrun)
        snprintf(message, room, "it wrote outside its workspace");
    else if (seen->input_changed)
        snprintf(message, room, "it wrote to its input");
    if (seen->strays || seen->workspace_overrun)
        found->report.verdict = GEODET_VERDICT_OVERRUN;
    else if (seen->input_changed)
        found->report.verdict = GEODET_VERDICT_INPUT_CHANGED;
}

geodet_comm_info site_comm_info(const rank_site *site) {
    geodet_comm_info info;
    geodet_comm_info_init(&info, sizeof info);
    require_ok(geodet_comm_describe(site->comm, &info));
    return info;
}

geodet_status site_call(rank_site *site, int64_t workspace_bytes, int run, geodet_call *call) {
    TRY(arena_reset(&site->workspace, &site->where, workspace_bytes, arena_poison(run)));
    geodet_call_init(call, sizeof *call);
    call->stream = site->where.stream;
    call->workspace = workspace_bytes ? arena_data(&site->workspace) : NULL;
    call->workspace_bytes = workspace_bytes;
    return arena_upload(&site->workspace);
}

geodet_status site_wait(const rank_site *site) {
    TRY(geodet_comm_wait(site->comm, site->where.stream, -1));
    return geodet_stream_synchronize(site->where.device, site->where.stream);
}

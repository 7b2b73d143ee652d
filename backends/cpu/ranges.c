#include "ranges.h"

#include "team.h"

enum { ELEMENTS_OF_A_RANGE = 1 << 15, ELEMENTS_LIKE_A_POINT = 32 };

void ranges_run(range_task *task, const void *shared, int64_t count, int64_t elements,
                const spi_call *call) {
    elements = elements > 0 ? elements : 1;
    const int64_t length = (ELEMENTS_OF_A_RANGE + elements - 1) / elements;
    if (count <= length) {
        task(shared, 0, count);
        return;
    }
    double reported = 0;
#pragma omp parallel for schedule(dynamic)                                                         \
    num_threads(team_size(count *elements / ELEMENTS_LIKE_A_POINT))
    for (int64_t from = 0; from < count; from += length) {
        if (call)
            team_report(call, from, count, &reported);
        task(shared, from, from + length < count ? from + length : count);
    }
}

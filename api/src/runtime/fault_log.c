#include "fault_log.h"

#include <stdatomic.h>
#include <string.h>

static geodet_status allocate_records(fault_log *log, const place *work) {
    const size_t bytes = SPI_FAULT_KINDS * sizeof(spi_fault);
    void *records = NULL;
    SPI_TRY(work->table->allocate_pinned((int64_t)bytes, &records, &work->call));
    memset(records, 0, bytes);
    log->owner = (place){work->table, {.device = work->call.device}};
    atomic_store(&log->records, records);
    return GEODET_OK;
}

geodet_status fault_log_attach(fault_log *log, place *work) {
    if (work->call.device == GEODET_HOST)
        return GEODET_OK;
    pthread_mutex_lock(&log->lock);
    const geodet_status status = log->records ? GEODET_OK : allocate_records(log, work);
    pthread_mutex_unlock(&log->lock);
    work->call.faults = log->records;
    return status;
}

geodet_status fault_log_report(fault_log *log, spi_error *error) {
    spi_fault *records = atomic_load(&log->records);
    geodet_status status = GEODET_OK;
    /* One fault can cause another, so all are cleared. The kinds are in order of cause. */
    for (int kind = 0; records && kind < SPI_FAULT_KINDS; kind++) {
        spi_fault *record = &records[kind];
        if (__atomic_load_n(&record->ordinal, __ATOMIC_RELAXED) == 0)
            continue;
        const uint32_t ordinal = __atomic_exchange_n(&record->ordinal, 0, __ATOMIC_ACQUIRE);
        if (ordinal == 0 || status != GEODET_OK)
            continue;
        status =
            fault_explain((spi_fault_kind)kind, ordinal - 1, record->value, record->limit, error);
        error_prefix(error, "a kernel of this call or an earlier one skipped a bad value");
    }
    return status;
}

void fault_log_free(fault_log *log) {
    spi_error ignored;
    log->owner.call.error = &ignored;
    if (log->records)
        log->owner.table->release_pinned(log->records, &log->owner.call);
    log->owner.call.error = NULL;
}

geodet_status fault_explain(spi_fault_kind kind, int64_t position, int64_t value, int64_t limit,
                            spi_error *error) {
    switch (kind) {
    case SPI_FAULT_ROW:
        return FAIL_ARGUMENT(error,
                             "element %" PRId64 " of index is %" PRId64
                             ", expected -1 or a row below %" PRId64,
                             position, value, limit);
    case SPI_FAULT_GROUP:
        return FAIL_ARGUMENT(error,
                             "the group of row %" PRId64 " is %" PRId64
                             ", expected at least 0 and below %" PRId64,
                             position, value, limit);
    case SPI_FAULT_OFFSET:
        return FAIL_ARGUMENT(error,
                             "offset %" PRId64 " is %" PRId64
                             ", expected offsets that rise from 0 to the %" PRId64 " rows",
                             position, value, limit);
    case SPI_FAULT_SAMPLES:
        return FAIL_ARGUMENT(error,
                             "cloud %" PRId64 " has %" PRId64 " points, but %" PRId64
                             " samples are asked of it",
                             position, limit, value);
    case SPI_FAULT_START:
        return FAIL_ARGUMENT(error,
                             "the start of cloud %" PRId64 " is row %" PRId64
                             ", expected one of its %" PRId64 " rows",
                             position, value, limit);
    case SPI_FAULT_PIXEL:
        return FAIL_ARGUMENT(error,
                             "element %" PRId64 " of pixels is %" PRId64
                             ", expected -1 or a pixel below %" PRId64,
                             position, value, 12 * limit * limit);
    default:
        return FAIL_ARGUMENT(error,
                             "offsets give row %" PRId64 " a count of %" PRId64
                             ", or a place, other than counting the same input does",
                             position, value);
    }
}

/* Every rank learns every digest. Only if they differ do the details travel, from two ranks. */
#include "comm.h"
#include "runtime/hash.h"
#include "state.h"

#include <string.h>

enum { TERMS_AT_ONCE = 64 };

/* SplitMix64's finaliser is a bijection, so a change in one value always changes the hash. */
static uint64_t mix(uint64_t hash, uint64_t value) {
    uint64_t x = (hash ^ value) + 0x9E3779B97F4A7C15U;
    x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9U;
    x = (x ^ x >> 27) * 0x94D049BB133111EBU;
    return x ^ x >> 31;
}

/* The operation is term 0, and the proposal's follow. */
static term term_at(const proposal *own, int64_t index) {
    if (index < 1)
        return (term){"the operation", (int64_t)hash_text(own->operation), own->operation};
    return index <= own->term_count ? own->terms[index - 1] : (term){"the next term", 0, "absent"};
}

static uint64_t hash_term(term item) {
    return mix(hash_text(item.name), (uint64_t)item.value);
}

static digest summarise(const proposal *own) {
    digest summary = {.status = (int32_t)own->status};
    if (own->status != GEODET_OK)
        return summary;
    summary.term_count = (int32_t)own->term_count + 1;
    for (int64_t i = 0; i < summary.term_count; i++)
        summary.hash = mix(summary.hash, hash_term(term_at(own, i)));
    return summary;
}

static geodet_status share_failure(geodet_comm *comm, int32_t failed, const spi_error *own,
                                   double deadline, spi_error *error) {
    spi_error cause = {""};
    if (comm->link.rank == failed)
        error_append(&cause, "%s", own->message);
    SPI_TRY(comm_broadcast(comm, &cause, sizeof cause, failed, deadline, error));
    cause.message[sizeof cause.message - 1] = '\0';
    error->message[0] = '\0';
    error_append(error, "rank %d: %s", failed, cause.message);
    return (geodet_status)comm->digests[failed].status;
}

static geodet_status find_difference(geodet_comm *comm, const proposal *own, int32_t other,
                                     int64_t *index, spi_error *error) {
    for (int64_t first = 0; first <= comm->digests[0].term_count; first += TERMS_AT_ONCE) {
        uint64_t hashes[2][TERMS_AT_ONCE];
        for (int64_t i = 0; i < TERMS_AT_ONCE; i++)
            hashes[0][i] = hashes[1][i] = hash_term(term_at(own, first + i));
        SPI_TRY(comm_broadcast(comm, hashes[0], sizeof hashes[0], 0, own->deadline, error));
        SPI_TRY(comm_broadcast(comm, hashes[1], sizeof hashes[1], other, own->deadline, error));
        for (int64_t i = 0; i < TERMS_AT_ONCE; i++)
            if (hashes[0][i] != hashes[1][i]) {
                *index = first + i;
                return GEODET_OK;
            }
    }
    return comm_settle(comm, SPI_FAIL(error, GEODET_ERROR_TRANSPORT,
                                      "ranks 0 and %d are out of step with each other", other));
}

typedef struct shown_term {
    char name[96];
    char value[160];
} shown_term;

static geodet_status show_term(geodet_comm *comm, const proposal *own, int64_t index, int32_t of,
                               shown_term *shown, spi_error *error) {
    const term item = term_at(own, index);
    *shown = (shown_term){"", ""};
    (void)snprintf(shown->name, sizeof shown->name, "%s", item.name);
    if (item.text)
        (void)snprintf(shown->value, sizeof shown->value, "%s", item.text);
    else
        (void)snprintf(shown->value, sizeof shown->value, "%" PRId64, item.value);
    SPI_TRY(comm_broadcast(comm, shown, sizeof *shown, of, own->deadline, error));
    shown->name[sizeof shown->name - 1] = shown->value[sizeof shown->value - 1] = '\0';
    return GEODET_OK;
}

static geodet_status share_difference(geodet_comm *comm, const proposal *own, int32_t other,
                                      spi_error *error) {
    int64_t index = 0;
    shown_term first;
    shown_term second;
    SPI_TRY(find_difference(comm, own, other, &index, error));
    SPI_TRY(show_term(comm, own, index, 0, &first, error));
    SPI_TRY(show_term(comm, own, index, other, &second, error));
    if (strcmp(first.name, second.name) == 0)
        return FAIL_ARGUMENT(error, "the ranks disagree: %s is %s on rank 0, but %s on rank %d",
                             first.name, first.value, second.value, other);
    return FAIL_ARGUMENT(error, "the ranks disagree: %s is %s on rank 0, but %s is %s on rank %d",
                         first.name, first.value, second.name, second.value, other);
}

geodet_status comm_agree(geodet_comm *comm, const proposal *own, spi_error *error) {
    const digest summary = summarise(own);
    spi_error failure = {""};
    if (own->status != GEODET_OK)
        failure = *error;
    const digest *all = comm->digests;
    const geodet_status status =
        comm_gather(comm, &summary, comm->digests, sizeof summary, own->deadline, error);
    if (status != GEODET_OK) {
        if (own->status != GEODET_OK)
            error_append(error, " (this rank had failed before: %s)", failure.message);
        return status;
    }
    for (int32_t rank = 0; rank < comm->link.ranks; rank++)
        if (all[rank].status != GEODET_OK)
            return share_failure(comm, rank, &failure, own->deadline, error);
    for (int32_t rank = 1; rank < comm->link.ranks; rank++)
        if (all[rank].hash != all[0].hash)
            return share_difference(comm, own, rank, error);
    return GEODET_OK;
}

geodet_status comm_share_verdict(geodet_comm *comm, bool passed, const double *deadline,
                                 spi_error *error) {
    const geodet_status status = passed ? GEODET_OK : GEODET_ERROR_MISMATCH;
    if (!comm)
        return status;
    const proposal own = {.operation = "a verdict",
                          .status = status,
                          .deadline = deadline ? *deadline : comm_deadline(comm, -1)};
    return comm_agree(comm, &own, error);
}

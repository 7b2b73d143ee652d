/* Ranks that are threads of one process. A sender leaves a note in the receiver's inbox, and waits
 * until the receiver has copied the bytes. */
#include "comm.h"
#include "state.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

typedef struct member member;

typedef struct note {
    const geodet_message *message;
    member *sender;
    struct note *next;
    bool delivered;
} note;

struct member {
    struct hub *hub;
    int32_t rank;
    pthread_cond_t news;
    note *inbox;
    note **inbox_end;
    int64_t pending; /* messages of its exchange that are not done */
    int64_t readers; /* ranks that are copying from its memory now */
    bool gone;
};

/* One lock guards it all. Once it has failed no inbox is read again, so a sender may leave. */
typedef struct hub {
    pthread_mutex_t lock;
    bool failed;
    spi_error cause;
    int32_t ranks;
    int32_t present;
    member members[];
} hub;

typedef struct transfer {
    member *self;
    const geodet_exchange *exchange;
    note *notes;    /* one for each send */
    bool *received; /* one for each receive */
    spi_error *error;
} transfer;

static void wake_all(hub *all) {
    for (int32_t i = 0; i < all->ranks; i++)
        pthread_cond_signal(&all->members[i].news);
}

static void fail(hub *all, const spi_error *cause) {
    if (!all->failed)
        all->cause = *cause;
    all->failed = true;
    wake_all(all);
}

static void post(const transfer *posted) {
    for (int64_t i = 0; i < posted->exchange->send_count; i++) {
        member *to = &posted->self->hub->members[posted->exchange->sends[i].peer];
        posted->notes[i] = (note){&posted->exchange->sends[i], posted->self, NULL, false};
        *to->inbox_end = &posted->notes[i];
        to->inbox_end = &posted->notes[i].next;
        pthread_cond_signal(&to->news);
    }
}

/* Takes out the oldest note that a receive is waiting for. */
static note *take(const transfer *posted, int64_t *receive) {
    for (note **link = &posted->self->inbox; *link; link = &(*link)->next)
        for (int64_t i = 0; i < posted->exchange->receive_count; i++) {
            note *found = *link;
            if (posted->received[i] || posted->exchange->receives[i].peer != found->sender->rank)
                continue;
            *link = found->next;
            if (!*link)
                posted->self->inbox_end = link;
            *receive = i;
            return found;
        }
    return NULL;
}

static geodet_status deliver(const transfer *posted, note *taken, int64_t receive) {
    const geodet_message *to = &posted->exchange->receives[receive];
    member *sender = taken->sender;
    if (taken->message->bytes != to->bytes)
        return SPI_FAIL(posted->error, GEODET_ERROR_TRANSPORT,
                        "rank %d sent %" PRId64 " bytes, but rank %d expected %" PRId64,
                        sender->rank, taken->message->bytes, posted->self->rank, to->bytes);
    sender->readers++;
    pthread_mutex_unlock(&sender->hub->lock);
    memcpy(to->data, taken->message->data, (size_t)to->bytes);
    pthread_mutex_lock(&sender->hub->lock);
    sender->readers--;
    sender->pending--;
    posted->self->pending--;
    taken->delivered = posted->received[receive] = true;
    pthread_cond_signal(&sender->news);
    return GEODET_OK;
}

/* A rank that the transfer still needs, or -1. */
static int64_t awaited(const transfer *posted, bool only_gone) {
    const member *members = posted->self->hub->members;
    const geodet_exchange *exchange = posted->exchange;
    for (int64_t i = 0; i < exchange->receive_count; i++)
        if (!posted->received[i] && (!only_gone || members[exchange->receives[i].peer].gone))
            return exchange->receives[i].peer;
    for (int64_t i = 0; i < exchange->send_count; i++)
        if (!posted->notes[i].delivered && (!only_gone || members[exchange->sends[i].peer].gone))
            return exchange->sends[i].peer;
    return -1;
}

static void await_news(member *self, double deadline) {
    const double until = fmin(deadline, spi_seconds() + 3600); /* a deadline may be infinite */
    const struct timespec time = {(time_t)until, (long)((until - floor(until)) * 1e9)};
    (void)pthread_cond_timedwait(&self->news, &self->hub->lock, &time);
}

static geodet_status carry_out(const transfer *posted, double deadline) {
    member *self = posted->self;
    hub *all = self->hub;
    self->pending = posted->exchange->send_count + posted->exchange->receive_count;
    if (!all->failed)
        post(posted);
    while (self->pending > 0) {
        if (all->failed) {
            *posted->error = all->cause;
            return GEODET_ERROR_TRANSPORT;
        }
        int64_t receive = 0;
        note *taken = take(posted, &receive);
        if (taken) {
            SPI_TRY(deliver(posted, taken, receive));
            continue;
        }
        const int64_t gone = all->present < all->ranks ? awaited(posted, true) : -1;
        if (gone >= 0)
            return SPI_FAIL(posted->error, GEODET_ERROR_TRANSPORT,
                            "rank %" PRId64 " has destroyed its communicator", gone);
        if (spi_seconds() >= deadline)
            return SPI_FAIL(posted->error, GEODET_ERROR_TIMEOUT,
                            "rank %d reached its deadline while waiting for rank %" PRId64,
                            self->rank, awaited(posted, false));
        await_news(self, deadline);
    }
    return GEODET_OK;
}

static geodet_status exchange_messages(void *state, const geodet_exchange *exchange,
                                       spi_error *error) {
    member *self = state;
    note *notes =
        calloc(1, (size_t)exchange->send_count * sizeof(note) + (size_t)exchange->receive_count);
    if (!notes)
        return SPI_FAIL(error, GEODET_ERROR_TRANSPORT, "the host has no memory for an exchange");
    const transfer posted = {self, exchange, notes, (bool *)(notes + exchange->send_count), error};
    pthread_mutex_lock(&self->hub->lock);
    const geodet_status status = carry_out(&posted, spi_seconds() + exchange->timeout);
    if (status != GEODET_OK)
        fail(self->hub, error);
    while (self->readers > 0)
        pthread_cond_wait(&self->news, &self->hub->lock);
    pthread_mutex_unlock(&self->hub->lock);
    free(notes);
    return status;
}

static void abort_link(void *state) {
    member *self = state;
    spi_error cause = {""};
    error_append(&cause, "rank %d has aborted the communicator", self->rank);
    pthread_mutex_lock(&self->hub->lock);
    fail(self->hub, &cause);
    pthread_mutex_unlock(&self->hub->lock);
}

static void destroy_link(void *state, double timeout) {
    (void)timeout;
    member *self = state;
    hub *all = self->hub;
    pthread_mutex_lock(&all->lock);
    self->gone = true;
    const bool last = --all->present == 0;
    wake_all(all);
    pthread_mutex_unlock(&all->lock);
    if (!last)
        return;
    for (int32_t i = 0; i < all->ranks; i++)
        pthread_cond_destroy(&all->members[i].news);
    pthread_mutex_destroy(&all->lock);
    free(all);
}

static const spi_link_table table = {
    .exchange = exchange_messages, .abort = abort_link, .destroy = destroy_link};

static hub *hub_create(int32_t ranks) {
    hub *all = calloc(1, sizeof *all + (size_t)ranks * sizeof(member));
    if (!all)
        return NULL;
    all->ranks = all->present = ranks;
    pthread_mutex_init(&all->lock, NULL);
    pthread_condattr_t monotonic;
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    for (int32_t i = 0; i < ranks; i++) {
        member *participant = &all->members[i];
        *participant = (member){.hub = all, .rank = i, .inbox_end = &participant->inbox};
        pthread_cond_init(&participant->news, &monotonic);
    }
    pthread_condattr_destroy(&monotonic);
    return all;
}

static geodet_status create(int32_t ranks, const geodet_comm_options *given, geodet_comm **comms,
                            spi_error *error) {
    REQUIRE(comms);
    if (ranks < 1)
        return FAIL_ARGUMENT(error, "ranks is %d, expected 1 or more", ranks);
    for (int32_t i = 0; i < ranks; i++)
        comms[i] = NULL;
    geodet_comm_options options;
    SPI_TRY(comm_read_options(given, &options, error));
    hub *all = hub_create(ranks);
    if (!all)
        return SPI_FAIL(error, GEODET_ERROR_MEMORY, "the host has no memory for %d ranks", ranks);
    geodet_status status = GEODET_OK;
    for (int32_t i = 0; i < ranks && status == GEODET_OK; i++) {
        const spi_link link = {&table, &all->members[i], i, ranks, GEODET_HOST};
        status = comm_adopt(&link, "threads", options.timeout, &comms[i], error);
    }
    for (int32_t i = 0; i < ranks && status != GEODET_OK; i++) {
        if (comms[i])
            geodet_comm_destroy(comms[i]);
        else
            destroy_link(&all->members[i], 0); /* NOLINT(*.Malloc): only the last frees the hub */
        comms[i] = NULL;
    }
    return status;
}

geodet_status geodet_comm_create_threads(int32_t ranks, const geodet_comm_options *options,
                                         geodet_comm **comms) {
    RETURN_PUBLISHED(create, ranks, options, comms);
}

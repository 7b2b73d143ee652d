#include "context.h"

#include "host.h"
#include "sized.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { NO_ORDINAL = -1 };

struct geodet_context {
    const plugin *plugin; /* null for "auto" */
    int32_t ordinal;
    int64_t check_every;
    _Atomic int64_t calls;
    _Atomic int64_t owners;
    fault_log faults;
};

static const geodet_context_options default_options = {.check_every = -1};

void geodet_context_options_init(geodet_context_options *options, size_t size) {
    sized_init(options, size, &default_options, sizeof default_options);
}

static const char *variable(const char *name) {
    const char *value = getenv(name);
    return value && value[0] ? value : NULL;
}

/* -1 unless the text is all digits. */
static int64_t parse_count(const char *text) {
    char *end = NULL;
    errno = 0;
    const long long value = strtoll(text, &end, 10);
    return isdigit((unsigned char)text[0]) && !*end && errno == 0 ? value : -1;
}

static geodet_status parse_backend(const char *choice, geodet_context *context, spi_error *error) {
    if (!choice || strcmp(choice, "auto") == 0)
        return GEODET_OK;
    const char *colon = strchr(choice, ':');
    char name[2 * PLUGIN_NAME_BYTES];
    (void)snprintf(name, sizeof name, "%.*s", (int)strcspn(choice, ":"), choice);
    const int64_t ordinal = colon ? parse_count(colon + 1) : 0;
    if (ordinal < 0 || ordinal > INT32_MAX)
        return SPI_FAIL(error, GEODET_ERROR_BACKEND,
                        "back end \"%.200s\" is malformed, expected a device number after \":\"",
                        choice);
    if (strcmp(name, "auto") != 0)
        SPI_TRY(plugin_find(name, &context->plugin, error));
    if (!colon)
        return GEODET_OK;
    if (!context->plugin || !context->plugin->backend->device)
        return SPI_FAIL(error, GEODET_ERROR_BACKEND, "back end \"%s\" takes no device number",
                        name);
    context->ordinal = (int32_t)ordinal;
    return plugin_expect_device(context->plugin, context->ordinal, error);
}

static geodet_status choose_backend(const char *choice, geodet_context *context, spi_error *error) {
    if (choice)
        return parse_backend(choice, context, error);
    const geodet_status status = parse_backend(variable("GEODET_BACKEND"), context, error);
    if (status != GEODET_OK)
        error_prefix(error, "GEODET_BACKEND");
    return status;
}

static geodet_status choose_period(int64_t choice, int64_t *check_every, spi_error *error) {
    if (choice < -1)
        return FAIL_ARGUMENT(error, "check_every is %" PRId64 ", expected -1 or more", choice);
    *check_every = choice;
    if (choice >= 0)
        return GEODET_OK;
    const char *text = variable("GEODET_CHECK");
    *check_every = text ? parse_count(text) : 0;
    if (*check_every < 0)
        return FAIL_ARGUMENT(error,
                             "GEODET_CHECK is \"%.200s\", expected a whole number: "
                             "N checks every Nth call, and 0 none",
                             text);
    return GEODET_OK;
}

static geodet_status create(const geodet_context_options *given, geodet_context **context,
                            spi_error *error) {
    REQUIRE(context);
    *context = NULL;
    geodet_context_options options = default_options;
    SPI_TRY(sized_read(&options, sizeof options, given, "options", error));
    geodet_context chosen = {
        .ordinal = NO_ORDINAL, .owners = 1, .faults.lock = PTHREAD_MUTEX_INITIALIZER};
    SPI_TRY(choose_period(options.check_every, &chosen.check_every, error));
    SPI_TRY(choose_backend(options.backend, &chosen, error));
    *context = malloc(sizeof chosen);
    if (!*context)
        return SPI_FAIL(error, GEODET_ERROR_MEMORY, "the host has no memory for a context");
    **context = chosen;
    return GEODET_OK;
}

geodet_status geodet_context_create(const geodet_context_options *options,
                                    geodet_context **context) {
    RETURN_PUBLISHED(create, options, context);
}

geodet_context *context_retain(geodet_context *context) {
    atomic_fetch_add(&context->owners, 1);
    return context;
}

void geodet_context_destroy(geodet_context *context) {
    if (!context || atomic_fetch_sub(&context->owners, 1) != 1)
        return;
    fault_log_free(&context->faults);
    free(context);
}

fault_log *context_faults(geodet_context *context) {
    return &context->faults;
}

geodet_status engine_expect_family(const engine *on, const void *table, const char *family,
                                   spi_error *error) {
    if (table)
        return GEODET_OK;
    return SPI_FAIL(error, GEODET_ERROR_UNSUPPORTED, "back end \"%s\" has no operations on %s",
                    on->plugin->name, family);
}

geodet_status engine_reference(engine *reference, spi_error *error) {
    *reference = (engine){.table = &host_device, .device = GEODET_HOST};
    return plugin_find("reference", &reference->plugin, error);
}

geodet_status context_choose(const geodet_context *context, int32_t device, engine *chosen,
                             spi_error *error) {
    REQUIRE(context);
    const plugin *backend = context->plugin;
    if (!backend)
        SPI_TRY(plugin_find(device == GEODET_HOST ? "cpu" : "cuda", &backend, error));
    const spi_device_table *gpus = backend->backend->device;
    if (!gpus) {
        *chosen = (engine){backend, &host_device, GEODET_HOST};
        return GEODET_OK;
    }
    if (context->ordinal != NO_ORDINAL)
        device = context->ordinal;
    else if (device == GEODET_HOST)
        device = gpus->current();
    *chosen = (engine){backend, gpus, device};
    return plugin_expect_device(backend, device, error);
}

bool context_is_automatic(const geodet_context *context) {
    return !context->plugin;
}

int64_t context_check_every(const geodet_context *context) {
    return context->check_every;
}

bool context_check_is_due(geodet_context *context) {
    return context->check_every > 0 &&
           (atomic_fetch_add(&context->calls, 1) + 1) % context->check_every == 0;
}

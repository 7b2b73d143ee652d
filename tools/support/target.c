#include "target.h"

#include "cli.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

geodet_backend_info backend_at(int64_t index) {
    geodet_backend_info info;
    geodet_backend_info_init(&info, sizeof info);
    require_ok(geodet_backend_describe(index, &info));
    return info;
}

int32_t gpu_count(void) {
    int64_t count = 0;
    for (int64_t i = 0; i < geodet_backend_count(); i++)
        if (backend_at(i).devices > count)
            count = backend_at(i).devices;
    return (int32_t)count;
}

bool transport_is_usable(const char *name, const char **text) {
    static const char preamble[] = "is unusable: ";
    *text = "built in";
    if (!strcmp(name, "threads") || geodet_transport_describe(name, text) == GEODET_OK)
        return true;
    const char *found = strstr(geodet_last_error(), preamble);
    *text = found ? found + strlen(preamble) : geodet_last_error();
    return false;
}

const char *requested_backend(const char *flag) {
    const char *name = flag ? flag : getenv("GEODET_BACKEND");
    return name && *name ? name : NULL;
}

static geodet_status create_context(const char *name, int64_t check_every,
                                    geodet_context **context) {
    geodet_context_options options;
    geodet_context_options_init(&options, sizeof options);
    options.backend = name;
    options.check_every = check_every;
    return geodet_context_create(&options, context);
}

/* Reads "" or ":N" into a device of the back end. */
static bool parse_ordinal(const char *suffix, const geodet_backend_info *backend, int32_t *device) {
    if (!*suffix) {
        *device = backend->devices > 0 ? 0 : GEODET_HOST;
        return true;
    }
    const size_t digits = strspn(suffix + 1, "0123456789");
    if (*suffix != ':' || digits == 0 || digits > 6 || suffix[1 + digits])
        return false;
    *device = (int32_t)strtol(suffix + 1, NULL, 10);
    return backend->devices > 0 || backend->problem;
}

static target describe(const char *name, const geodet_backend_info *backend, int32_t device) {
    target where = {.device = device};
    snprintf(where.name, sizeof where.name, "%s", name);
    geodet_device_info_init(&where.hardware, sizeof where.hardware);
    if (backend->problem)
        snprintf(where.problem, sizeof where.problem, "%s", backend->problem);
    else if (device >= backend->devices)
        snprintf(where.problem, sizeof where.problem,
                 "there is no device %" PRId32 " among the %" PRId64 " present", device,
                 backend->devices);
    else if (geodet_device_describe(device, &where.hardware) != GEODET_OK)
        snprintf(where.problem, sizeof where.problem, "%s", geodet_last_error());
    return where;
}

static target find_named(const char *name) {
    for (int64_t i = 0; i < geodet_backend_count(); i++) {
        const geodet_backend_info backend = backend_at(i);
        const size_t length = strlen(backend.name);
        int32_t device = GEODET_HOST;
        if (!strncmp(name, backend.name, length) && parse_ordinal(name + length, &backend, &device))
            return describe(name, &backend, device);
    }
    /* The library's refusal lists what exists. */
    geodet_context *context = NULL;
    require_ok(create_context(name, CHECK_NEVER, &context));
    die("unknown back end '%s'", name);
}

target target_for_host(void) {
    geodet_context *context = NULL;
    geodet_grid *grid = NULL;
    geodet_sht *plan = NULL;
    geodet_sht_info info;
    geodet_sht_info_init(&info, sizeof info);
    target where = {.name = "none", .device = GEODET_HOST};
    if (create_context("auto", CHECK_NEVER, &context) == GEODET_OK &&
        geodet_grid_create_healpix(1, GEODET_ORDER_RING, &grid) == GEODET_OK &&
        geodet_sht_create(context, grid, GEODET_HOST, NULL, NULL, &plan) == GEODET_OK &&
        geodet_sht_describe(plan, &info) == GEODET_OK)
        where = find_named(info.backend);
    else
        snprintf(where.problem, sizeof where.problem, "%s", geodet_last_error());
    geodet_sht_destroy(plan);
    geodet_grid_destroy(grid);
    geodet_context_destroy(context);
    return where;
}

target target_find(const char *name) {
    if (name && strcmp(name, "auto") != 0)
        return find_named(name);
    for (int64_t i = 0; i < geodet_backend_count(); i++) {
        const geodet_backend_info backend = backend_at(i);
        if (!backend.problem && backend.devices > 0)
            return describe(backend.name, &backend, 0);
    }
    return target_for_host();
}

bool target_lacks_family(const target *where, const char *message) {
    char refusal[sizeof where->name + 32];
    snprintf(refusal, sizeof refusal, "back end \"%s\" has no ", where->name);
    return strstr(message, refusal);
}

void target_start(target *where, int64_t check_every) {
    if (*where->problem)
        die("back end '%s' cannot run here: %s", where->name, where->problem);
    require_ok(create_context(where->name, check_every, &where->context));
    require_ok(geodet_stream_create(where->device, &where->stream));
}

void target_stop(target *where) {
    geodet_stream_destroy(where->device, where->stream);
    geodet_context_destroy(where->context);
    where->stream = NULL;
    where->context = NULL;
}

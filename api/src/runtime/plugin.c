#include "plugin.h"

#include "sized.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_PLUGINS = 32 };

static char directory[PATH_MAX]; /* empty if the library could not find itself */
static plugin plugins[MOST_PLUGINS];
static int plugin_count;
static pthread_once_t discovery = PTHREAD_ONCE_INIT;
static pthread_mutex_t opening = PTHREAD_MUTEX_INITIALIZER;

/* At load time: the loader's path may be relative to a directory that the program leaves. */
__attribute__((constructor)) static void locate_directory(void) {
    Dl_info self;
    char path[PATH_MAX];
    if (!dladdr(directory, &self) || !realpath(self.dli_fname, path))
        return;
    const int length = (int)(strrchr(path, '/') - path);
    if (snprintf(directory, sizeof directory, "%.*s/geodet", length, path) >= PATH_MAX)
        directory[0] = '\0';
}

static plugin *lookup(const char *name) {
    for (int i = 0; i < plugin_count; i++)
        if (strcmp(plugins[i].name, name) == 0)
            return &plugins[i];
    return NULL;
}

static void enlist(const char *name, size_t length) {
    char stem[PLUGIN_NAME_BYTES] = "";
    if (length >= sizeof stem || plugin_count == MOST_PLUGINS)
        return;
    memcpy(stem, name, length);
    if (!lookup(stem))
        memcpy(plugins[plugin_count++].name, stem, sizeof stem);
}

static int is_plugin_file(const struct dirent *entry) {
    const char *suffix = strrchr(entry->d_name, '.');
    return entry->d_name[0] != '.' && suffix && strcmp(suffix, ".so") == 0;
}

static void discover(void) {
    /* Listed even when their files are absent, so that a user learns why they cannot run. */
    enlist("reference", strlen("reference"));
    enlist("cuda", strlen("cuda"));
    struct dirent **entries = NULL;
    const int count = scandir(directory, &entries, is_plugin_file, alphasort);
    for (int i = 0; i < count; i++) {
        enlist(entries[i]->d_name, strlen(entries[i]->d_name) - strlen(".so"));
        free(entries[i]);
    }
    free(entries);
}

void *plugin_load_symbol(const char *name, const char *symbol, const char *if_absent,
                         spi_error *problem) {
    if (!directory[0]) {
        error_append(problem, "the library cannot find its own directory");
        return NULL;
    }
    char path[PATH_MAX + PLUGIN_NAME_BYTES + sizeof "/.so"];
    (void)snprintf(path, sizeof path, "%s/%s.so", directory, name);
    if (access(path, F_OK) != 0 && errno == ENOENT) {
        if (if_absent)
            error_append(problem, "%s", if_absent);
        else
            error_append(problem, "%s is missing", path);
        return NULL;
    }
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    void *found = library ? dlsym(library, symbol) : NULL;
    if (!found)
        error_append(problem, "it did not load: %s", dlerror());
    return found;
}

typedef struct slot_state {
    const char *name;
    spi_need need;
    bool is_empty;
} slot_state;

#define SLOT_STATE(need, result, family, slot, ...)                                                \
    {#family "." #slot, SPI_##need, backend->family && !backend->family->slot},
#define SLOT_STATES(family, slots) slots(SLOT_STATE)

/* The first that the back end needs, in the tables that it has; or null. */
static const char *find_empty_slot(const spi_backend *backend) {
    const slot_state slots[] = {SPI_DEVICE_SLOTS(SLOT_STATE) SPI_FAMILIES(SLOT_STATES)};
    const spi_need needed = backend->device ? SPI_ON_A_GPU : SPI_REQUIRED;
    for (size_t i = 0; i < sizeof slots / sizeof *slots; i++)
        if (slots[i].is_empty && slots[i].need <= needed)
            return slots[i].name;
    return NULL;
}

static const spi_backend *load(const char *name, spi_error *problem) {
    const char *if_absent =
        strcmp(name, "cuda") == 0 ? "geodet was built without a CUDA toolkit" : NULL;
    void *symbol = plugin_load_symbol(name, "geodet_backend_entry", if_absent, problem);
    if (!symbol)
        return NULL;
    const spi_backend *(*entry)(void) = NULL;
    memcpy(&entry, &symbol, sizeof entry);
    const spi_backend *backend = entry();
    if (!backend || backend->version != SPI_VERSION) {
        error_append(problem, "%s/%s.so has interface version %d, expected %d", directory, name,
                     backend ? backend->version : 0, SPI_VERSION);
        return NULL;
    }
    const char *empty = find_empty_slot(backend);
    if (empty)
        error_append(problem, "%s/%s.so leaves the slot %s empty", directory, name, empty);
    return empty ? NULL : backend;
}

static const plugin *opened(plugin *loaded) {
    if (atomic_load(&loaded->opened))
        return loaded;
    pthread_mutex_lock(&opening);
    if (!atomic_load(&loaded->opened)) {
        loaded->backend = load(loaded->name, &loaded->problem);
        loaded->usable = loaded->backend != NULL;
        if (loaded->usable && loaded->backend->device)
            loaded->usable =
                loaded->backend->device->count(&loaded->devices, &loaded->problem) == GEODET_OK;
        if (!loaded->usable)
            loaded->devices = 0;
        atomic_store(&loaded->opened, true);
    }
    pthread_mutex_unlock(&opening);
    return loaded;
}

static void append_choices(const plugin *explained, spi_error *error) {
    error_append(error, "; the choices are auto");
    for (int i = 0; i < plugin_count; i++) {
        const plugin *loaded = opened(&plugins[i]);
        if (loaded->usable)
            error_append(error, ", %s", loaded->name);
        else if (loaded != explained)
            error_append(error, ", %s (unusable: %s)", loaded->name, loaded->problem.message);
    }
}

geodet_status plugin_find(const char *name, const plugin **found, spi_error *error) {
    pthread_once(&discovery, discover);
    plugin *loaded = lookup(name);
    if (loaded && opened(loaded)->usable) {
        *found = loaded;
        return GEODET_OK;
    }
    error->message[0] = '\0';
    if (loaded)
        error_append(error, "back end \"%s\" is unusable: %s", name, loaded->problem.message);
    else
        error_append(error, "unknown back end \"%s\"", name);
    append_choices(loaded, error);
    return GEODET_ERROR_BACKEND;
}

geodet_status plugin_expect_device(const plugin *gpus, int32_t device, spi_error *error) {
    if (device < gpus->devices)
        return GEODET_OK;
    return SPI_FAIL(error, GEODET_ERROR_BACKEND, "there is no device %s:%d; that back end sees %d",
                    gpus->name, device, gpus->devices);
}

int64_t geodet_backend_count(void) {
    pthread_once(&discovery, discover);
    return plugin_count;
}

void geodet_backend_info_init(geodet_backend_info *info, size_t size) {
    static const geodet_backend_info blank = {.name = "", .description = ""};
    sized_init(info, size, &blank, sizeof blank);
}

static geodet_status describe(int64_t index, geodet_backend_info *info, spi_error *error) {
    SPI_TRY(sized_check(info, "info", error));
    if (index < 0 || index >= geodet_backend_count())
        return FAIL_ARGUMENT(error, "index is %" PRId64 ", expected 0 to %" PRId64, index,
                             geodet_backend_count() - 1);
    const plugin *loaded = opened(&plugins[index]);
    const geodet_backend_info ours = {
        .name = loaded->name,
        .description = loaded->backend ? loaded->backend->description : "",
        .problem = loaded->usable ? NULL : loaded->problem.message,
        .devices = loaded->devices,
    };
    sized_write(info, &ours, sizeof ours);
    return GEODET_OK;
}

geodet_status geodet_backend_describe(int64_t index, geodet_backend_info *info) {
    RETURN_PUBLISHED(describe, index, info);
}

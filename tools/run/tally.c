#include "tally.h"

#include "support/cli.h"
#include "support/escape.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

char *tally_make_folder(void) {
    const char *chosen = getenv("TMPDIR");
    const char *parent = chosen && *chosen ? chosen : "/tmp";
    /* The command may change its working folder. */
    char *absolute = realpath(parent, NULL);
    char *folder = absolute ? format_text("%s/geodet-run-XXXXXX", absolute) : NULL;
    if (!folder || !mkdtemp(folder))
        die("cannot make a folder in %s to count calls: %s", parent, strerror(errno));
    free(absolute);
    return folder;
}

static void add(tally *sums, const tally_entry *entry) {
    size_t at = 0;
    while (at < sums->count && strcmp(sums->entries[at].name, entry->name) < 0)
        at++;
    if (at < sums->count && !strcmp(sums->entries[at].name, entry->name)) {
        sums->entries[at].calls += entry->calls;
        return;
    }
    tally_entry *longer = realloc(sums->entries, (sums->count + 1) * sizeof *longer);
    if (!longer)
        die("out of memory");
    memmove(longer + at + 1, longer + at, (sums->count - at) * sizeof *longer);
    longer[at] = *entry;
    *sums = (tally){longer, sums->count + 1};
}

static void add_file(tally *sums, const char *path) {
    FILE *file = fopen(path, "rb");
    if (!file)
        die("cannot read the calls in %s: %s", path, strerror(errno));
    for (tally_entry entry; fread(&entry, sizeof entry, 1, file) == 1;) {
        entry.name[sizeof entry.name - 1] = '\0';
        if (entry.calls)
            add(sums, &entry);
    }
    fclose(file);
}

tally tally_collect(const char *folder) {
    DIR *files = opendir(folder);
    if (!files)
        die("cannot read the calls in %s: %s", folder, strerror(errno));
    tally sums = {0};
    for (const struct dirent *file; (file = readdir(files));) {
        if (file->d_name[0] == '.')
            continue;
        char *path = format_text("%s/%s", folder, file->d_name);
        add_file(&sums, path);
        unlink(path);
        free(path);
    }
    closedir(files);
    rmdir(folder);
    return sums;
}

void tally_store(const char *folder, tally calls) {
    char *path = format_text("%s/XXXXXX", folder);
    const int descriptor = calls.count ? mkstemp(path) : -1;
    const size_t bytes = calls.count * sizeof *calls.entries;
    if (descriptor >= 0 &&
        (write(descriptor, calls.entries, bytes) != (ssize_t)bytes || close(descriptor) != 0))
        die("cannot write the calls to %s: %s", path, strerror(errno));
    free(path);
}

void tally_print_json(FILE *out, tally calls) {
    fputc('{', out);
    for (size_t i = 0; i < calls.count; i++) {
        fputs(i ? ",\n  " : "\n  ", out);
        put_json_string(out, calls.entries[i].name);
        fprintf(out, ": %" PRIu64, calls.entries[i].calls);
    }
    fputs(calls.count ? "\n}\n" : "}\n", out);
}

void tally_print_summary(FILE *out, tally calls) {
    fputs(calls.count ? "geodet run: calls served\n" : "geodet run: no call reached geodet\n", out);
    for (size_t i = 0; i < calls.count; i++) {
        fprintf(out, "%10" PRIu64 "  ", calls.entries[i].calls);
        put_single_line(out, calls.entries[i].name);
        fputc('\n', out);
    }
}

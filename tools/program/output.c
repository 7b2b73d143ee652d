#include "output.h"

#include "support/cli.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *base_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *path_suffix(const char *path) {
    const char *dot = strrchr(base_name(path), '.');
    return dot ? dot : "";
}

static char *beside(const char *path, const char *name) {
    return format_text("%.*s%s", (int)(base_name(path) - path), path, name);
}

/* Replacing a symbolic link means replacing what it points to. */
static char *followed(const char *path) {
    char *target = realpath(path, NULL);
    return target ? target : format_text("%s", path);
}

static bool same_inode(const char *a, const char *b) {
    struct stat first;
    struct stat second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

bool same_file(const char *a, const char *b) {
    char *folder_a = beside(a, ".");
    char *folder_b = beside(b, ".");
    const bool same_entry = !strcmp(base_name(a), base_name(b)) && same_inode(folder_a, folder_b);
    free(folder_a);
    free(folder_b);
    return same_entry || same_inode(a, b);
}

static _Noreturn void die_of_errno(const char *path, int error) {
    if (error == EEXIST)
        die("%s exists; --force replaces it", path);
    die("cannot write %s: %s", path, strerror(error));
}

static bool is_open_as(const struct stat *file, int descriptor) {
    struct stat opened;
    return fstat(descriptor, &opened) == 0 && opened.st_dev == file->st_dev &&
           opened.st_ino == file->st_ino;
}

void output_open(output_file *file, const char *path, bool replace) {
    if (!strcmp(path, "-"))
        die_of_usage("'-' does not stand for standard output here; name a file");
    struct stat status;
    if (lstat(path, &status) == 0) {
        if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
            die("cannot write %s: it is not a regular file", path);
        if (is_open_as(&status, STDOUT_FILENO) || is_open_as(&status, STDERR_FILENO))
            die("cannot write %s: standard output or error goes there, and would be lost", path);
        if (!replace)
            die_of_errno(path, EEXIST);
    } else if (errno != ENOENT) {
        die_of_errno(path, errno);
    }
    char *target = followed(path);
    char *folder = beside(target, ".");
    if (access(folder, W_OK | X_OK) != 0)
        die_of_errno(path, errno);
    free(folder);
    free(target);

    *file = (output_file){.path = path, .replace = replace};
    file->stream = open_memstream(&file->bytes, &file->size);
    if (!file->stream)
        die_of_errno(path, errno);
}

/* A private file stays private when it is replaced. */
static mode_t mode_for(const char *target) {
    const mode_t mask = umask(0);
    umask(mask);
    struct stat old;
    return stat(target, &old) == 0 ? old.st_mode & 0777 : 0666 & ~mask;
}

static bool write_whole(int descriptor, const char *bytes, size_t size) {
    while (size > 0) {
        const ssize_t written = write(descriptor, bytes, size);
        if (written < 0)
            return false;
        bytes += written;
        size -= (size_t)written;
    }
    return true;
}

/* Cluster file systems lack RENAME_NOREPLACE, and have hard links instead. */
static bool publish(const char *draft, const char *target, bool replace) {
    if (replace)
        return rename(draft, target) == 0;
    return renameat2(AT_FDCWD, draft, AT_FDCWD, target, RENAME_NOREPLACE) == 0 ||
           (errno != EEXIST && link(draft, target) == 0);
}

/* Returns an errno value. */
static int write_through_draft(const output_file *file, char *draft, const char *target) {
    const int descriptor = mkstemp(draft);
    if (descriptor < 0)
        return errno;
    (void)fchmod(descriptor, mode_for(target)); /* some file systems have no modes */
    const bool stored = write_whole(descriptor, file->bytes, file->size) && fsync(descriptor) == 0;
    int error = stored ? 0 : errno;
    if (close(descriptor) != 0 && !error)
        error = errno;
    if (!error && !publish(draft, target, file->replace))
        error = errno;
    unlink(draft);
    return error;
}

static volatile sig_atomic_t held_signal;

static void hold_signal(int number) {
    held_signal = number;
}

void output_open_beside(output_file *file, const char *path, bool replace, cli_operands inputs) {
    if (!strcasecmp(path_suffix(path), ".gz"))
        die_of_usage("cannot write %s: output is not compressed", path);
    for (int i = 0; i < inputs.count; i++)
        if (same_file(path, inputs.words[i]))
            die("cannot write %s: it is an input", path);
    output_open(file, path, replace);
}

void output_commit(output_file *file) {
    const bool lost = ferror(file->stream);
    if (fclose(file->stream) != 0 || lost)
        die_of_errno(file->path, ENOMEM);
    char *target = followed(file->path);
    char *draft = beside(target, ".geodet-XXXXXX");

    /* An interrupt waits until the draft is gone. A signal mask would cover only this thread. */
    static const int signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM};
    const struct sigaction hold = {.sa_handler = hold_signal, .sa_flags = SA_RESTART};
    struct sigaction before[COUNT_OF(signals)];
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        sigaction(signals[i], &hold, &before[i]);
    const int error = write_through_draft(file, draft, target);
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        sigaction(signals[i], &before[i], NULL);
    if (held_signal)
        raise(held_signal);

    free(draft);
    free(target);
    free(file->bytes);
    if (error)
        die_of_errno(file->path, error);
    *file = (output_file){0};
}

#include "child.h"
#include "tally.h"

#include "program/commands.h"
#include "program/output.h"
#include "support/cli.h"
#include "support/installed.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* It frees the value. */
static void export(const char *name, char *value) {
    if (setenv(name, value, 1) != 0)
        die("cannot set %s: %s", name, strerror(errno));
    free(value);
}

/* Every Python below the command then starts with api/python/startup. */
static void reach_python(void) {
    char *startup = installed_path("startup");
    if (access(startup, X_OK) != 0)
        die("cannot open %s: %s", startup, strerror(errno));
    if (strchr(startup, ':'))
        die("geodet is installed in %s, and PYTHONPATH cannot hold a colon", startup);
    const char *others = getenv("PYTHONPATH");
    export("PYTHONPATH",
           others && *others ? format_text("%s:%s", startup, others) : format_text("%s", startup));
    export("GEODET_RUN", startup);
}

static void open_report(output_file *report, const char *path, cli_operands command) {
    if (strcasecmp(path_suffix(path), ".py") == 0)
        die_of_usage("--report needs a file for JSON before the command, and %s is Python", path);
    output_open_beside(report, path, true, command);
}

int run_command(int argc, char **argv) {
    const char *report_path = NULL;
    int64_t check_every = 0;
    const cli_option options[] = {
        {"report", "FILE", "write the calls that geodet served, as JSON", .text = &report_path},
        {"check", "N",
         "repeat every Nth operation on the reference, and raise an\n"
         "error in the program if they differ",
         .number = &check_every, .least = 1, .most = INT32_MAX},
    };
    const cli_syntax syntax = {
        "[--report FILE] [--check N] COMMAND...",
        "Runs a command unchanged, and returns its exit status. In all of its Python\n"
        "processes, geodet does the work that it has for healpy, torch-harmonics, cuHPX,\n"
        "pointops, torch_scatter, torch_cluster, PyTorch Geometric, PyTorch's tile\n"
        "reductions and Segger.",
        options, COUNT_OF(options), CLI_COMMAND};
    const cli_operands command = cli_parse(&syntax, argc, argv);
    if (command.count == 0)
        die_of_usage("name a command, such as 'python train.py'");

    output_file report = {0};
    if (report_path)
        open_report(&report, report_path, command);
    reach_python();
    if (check_every)
        export("GEODET_CHECK", format_text("%" PRId64, check_every));
    const bool summarise = isatty(STDERR_FILENO);
    if (!report_path && !summarise)
        child_become(command.words);

    const char *inherited = getenv("GEODET_RUN_TALLY");
    char *outer = inherited ? format_text("%s", inherited) : NULL;
    char *folder = tally_make_folder();
    export("GEODET_RUN_TALLY", format_text("%s", folder));
    bool started = false;
    const int status = child_run(command.words, &started);
    const tally calls = tally_collect(folder);
    if (outer)
        tally_store(outer, calls);
    if (summarise && started)
        tally_print_summary(stderr, calls);
    if (report_path && started) {
        tally_print_json(report.stream, calls);
        output_commit(&report);
    }
    free(calls.entries);
    free(folder);
    free(outer);
    return child_mirror(status);
}

#include "commands.h"
#include "support/cli.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const struct {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *summary;
} commands[] = {
    {"run", run_command, "run an unchanged Python program on geodet"},
    {"spectrum", spectrum_command, "compute the power or cross spectrum of HEALPix maps"},
    {"smooth", smooth_command, "smooth a map with a Gaussian beam"},
    {"reorder", reorder_command, "change a map between RING and NEST order"},
    {"view", view_command, "draw a map as a PNG picture"},
    {"demo", demo_command, "make a sky, and recover its spectrum"},
    {"info", info_command, "show the version, back ends and devices"},
    {"diff", diff_command, "check back ends against the reference"},
    {"bench", bench_command, "time a back end"},
};

static void print_help(FILE *out) {
    fputs("Usage: geodet COMMAND [ARGUMENT]...\n\n"
          "Geometry operators for GPUs, checked against a CPU reference.\n\nCommands:\n",
          out);
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        fprintf(out, "  %-10s %s\n", commands[i].name, commands[i].summary);
    fputs("\n'geodet COMMAND --help' describes one. 'geodet --version' shows the version.\n", out);
}

static int dispatch(int argc, char **argv) {
    if (argc == 0) {
        print_help(stderr);
        return EXIT_USAGE;
    }
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (!strcmp(argv[0], commands[i].name))
            return commands[i].run(argc, argv);
    if (!strcmp(argv[0], "--help") || !strcmp(argv[0], "-h"))
        print_help(stdout);
    else if (!strcmp(argv[0], "--version"))
        printf("geodet %s\n", geodet_version());
    else
        die_of_usage("unknown command '%s'", argv[0]);
    return EXIT_SUCCESS;
}

int main(int argc, char **argv) {
    /* The next file opened would take its place and receive the output. */
    if (fcntl(STDOUT_FILENO, F_GETFD) < 0)
        die("cannot write to standard output: it is closed");
    /* A write past the file size limit then fails like any other, and is cleaned up. */
    signal(SIGXFSZ, SIG_IGN);
    const int status = dispatch(argc - 1, argv + 1);
    flush_stdout();
    return status;
}

#include "cli.h"

#include "escape.h"
#include "progress.h"

#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { HELP_COLUMN = 24, HELP_CODE = 'h', FIRST_LONG_CODE = 256 };

static const char *command_name;

__attribute__((format(printf, 1, 0))) static void complain(const char *format, va_list arguments) {
    progress_end();
    fprintf(stderr, "geodet%s%s: ", command_name ? " " : "", command_name ? command_name : "");
    /* A name from a file must not steer the terminal. */
    char message[8192];
    vsnprintf(message, sizeof message, format, arguments);
    put_single_line(stderr, message);
    fputc('\n', stderr);
}

void die(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    complain(format, arguments);
    va_end(arguments);
    exit(EXIT_FAILURE);
}

void die_of_usage(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    complain(format, arguments);
    va_end(arguments);
    fprintf(stderr, "Try 'geodet %s%s--help'.\n", command_name ? command_name : "",
            command_name ? " " : "");
    exit(EXIT_USAGE);
}

void require_ok(geodet_status status) {
    if (status != GEODET_OK)
        die("%s", geodet_last_error());
}

void flush_stdout(void) {
    if (fflush(stdout) != 0 || ferror(stdout))
        die("cannot write to standard output: %s", strerror(errno));
}

void *allocate_zeroed(size_t count, size_t size) {
    void *memory = calloc(count ? count : 1, size);
    if (!memory)
        die("out of memory: %zu items of %zu bytes do not fit", count, size);
    return memory;
}

char *format_text(const char *format, ...) {
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    const int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0)
        die("out of memory");
    return text;
}

static void print_option(const cli_option *option) {
    int column = option->letter ? printf("  -%c, ", option->letter) : printf("  ");
    column += printf("--%s %s", option->name, option->value_name ? option->value_name : "");
    printf("%*s", column < HELP_COLUMN ? HELP_COLUMN - column : 1, "");
    for (const char *c = option->help; *c; c++) {
        putchar(*c);
        if (*c == '\n')
            printf("%*s", HELP_COLUMN, "");
    }
    putchar('\n');
}

static _Noreturn void print_help(const cli_syntax *syntax) {
    printf("Usage: geodet %s %s\n\n%s\n\nOptions:\n", command_name, syntax->usage,
           syntax->description);
    for (size_t i = 0; i < syntax->option_count; i++)
        print_option(&syntax->options[i]);
    print_option(&(cli_option){.name = "help", .letter = HELP_CODE, .help = "show this text"});
    flush_stdout();
    exit(EXIT_SUCCESS);
}

static void store(const cli_option *option, const char *value) {
    if (option->flag) {
        *option->flag = true;
    } else if (!*value) {
        die_of_usage("--%s needs a value", option->name);
    } else if (option->text) {
        *option->text = value;
    } else {
        char *end = NULL;
        errno = 0;
        const int64_t number = strtoll(value, &end, 10);
        if (errno || *end || number < option->least || number > option->most)
            die_of_usage("--%s takes a whole number from %" PRId64 " to %" PRId64 ", not '%s'",
                         option->name, option->least, option->most, value);
        *option->number = number;
    }
}

static int option_code(const cli_syntax *syntax, size_t index) {
    const char letter = syntax->options[index].letter;
    return letter ? letter : FIRST_LONG_CODE + (int)index;
}

/* getopt_long has refused `word`. It leaves the option's code in optopt if it knew the option. */
static _Noreturn void die_of_option(const struct option *longs, const char *word) {
    const size_t length = strcspn(word, "=");
    int candidates = 0;
    for (const struct option *known = longs; known->name; known++) {
        if (strncmp(word, "--", 2) != 0 || strncmp(word + 2, known->name, length - 2) != 0)
            continue;
        if (optopt == known->val && word[length])
            die_of_usage("--%s takes no value", known->name);
        candidates++;
    }
    if (optopt)
        die_of_usage("unknown option '-%c'", optopt);
    die_of_usage("%s option '%s'", candidates > 1 ? "ambiguous" : "unknown", word);
}

cli_operands cli_parse(const cli_syntax *syntax, int argc, char **argv) {
    command_name = argv[0];
    const size_t count = syntax->option_count;
    struct option *longs = allocate_zeroed(count + 2, sizeof *longs);
    char *letters = allocate_zeroed(2 * count + 4, 1);
    char *next_letter = stpcpy(letters, syntax->most_operands == CLI_COMMAND ? "+:h" : ":h");
    for (size_t i = 0; i < count; i++) {
        const cli_option *option = &syntax->options[i];
        longs[i] = (struct option){option->name, option->flag ? no_argument : required_argument,
                                   NULL, option_code(syntax, i)};
        if (option->letter)
            *next_letter++ = option->letter;
        if (option->letter && !option->flag)
            *next_letter++ = ':';
    }
    longs[count] = (struct option){"help", no_argument, NULL, HELP_CODE};

    for (int code; (code = getopt_long(argc, argv, letters, longs, NULL)) != -1;) {
        if (code == HELP_CODE)
            print_help(syntax);
        if (code == ':')
            die_of_usage("%s needs a value", argv[optind - 1]);
        if (code == '?')
            die_of_option(longs, argv[optind - 1]);
        for (size_t i = 0; i < count; i++)
            if (code == option_code(syntax, i))
                store(&syntax->options[i], optarg);
    }
    free(letters);
    free(longs);
    if (syntax->most_operands != CLI_COMMAND && argc - optind > syntax->most_operands)
        die_of_usage("unexpected argument '%s'", argv[optind + syntax->most_operands]);
    return (cli_operands){argv + optind, argc - optind};
}

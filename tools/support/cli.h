/* Command lines, and ending the program with a message. */
#pragma once

#include "clock.h"

#include <geodet/geodet.h>

#include <stdbool.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Returns from the calling function if `call` fails. */
#define TRY(call)                                                                                  \
    do {                                                                                           \
        const geodet_status status_ = (call);                                                      \
        if (status_ != GEODET_OK)                                                                  \
            return status_;                                                                        \
    } while (0)

enum { EXIT_USAGE = 2 };

/* As most_operands: the first operand starts another command, whose options are not ours. */
enum { CLI_COMMAND = -1 };

/* Exactly one of flag, text and number is set. */
typedef struct cli_option {
    const char *name;
    const char *value_name; /* null for a flag */
    const char *help;       /* may hold line breaks */
    bool *flag;
    const char **text;
    int64_t *number;
    int64_t least;
    int64_t most;
    char letter;
} cli_option;

typedef struct cli_syntax {
    const char *usage;
    const char *description;
    const cli_option *options;
    size_t option_count;
    int most_operands;
} cli_syntax;

typedef struct cli_operands {
    char **words;
    int count;
} cli_operands;

/* argv[0] is the command's name. Ends the program after --help or a mistake. */
cli_operands cli_parse(const cli_syntax *syntax, int argc, char **argv);

_Noreturn void die(const char *format, ...) __attribute__((format(printf, 1, 2)));
_Noreturn void die_of_usage(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Dies with the library's message unless the status is GEODET_OK. */
void require_ok(geodet_status status);

/* Dies if anything printed so far was lost. */
void flush_stdout(void);

/* Both die when memory runs out. The caller frees the result. */
void *allocate_zeroed(size_t count, size_t size) __attribute__((returns_nonnull));
char *format_text(const char *format, ...) __attribute__((format(printf, 1, 2), returns_nonnull));

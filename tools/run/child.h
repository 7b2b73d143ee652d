/* Running a command as if this program were not between it and its caller. */
#pragma once

#include <stdbool.h>

/* Becomes the command. If that fails, it exits as a shell would: with 126 or 127. */
_Noreturn void child_become(char **command);

/* Passes signals on to the command until it ends, and returns its status from waitpid. */
int child_run(char **command, bool *started);

/* The exit status. If a signal ended the command, the same one ends this program. */
int child_mirror(int status);

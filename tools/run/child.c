#include "child.h"

#include "support/cli.h"
#include "support/escape.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127, EXIT_SIGNALLED = 128 };

static cpu_set_t given_processors[8];

/* Under OMP_PROC_BIND, OpenMP pins this program to one core as it loads. The command would stay
 * there, so this runs earlier. */
static void note_processors(void) {
    sched_getaffinity(0, sizeof given_processors, given_processors);
}

__attribute__((section(".preinit_array"), used)) static void (*const first)(void) = note_processors;

/* Returns only if it fails, with a shell's status for that. */
static int become(char **command) {
    sched_setaffinity(0, sizeof given_processors, given_processors);
    signal(SIGXFSZ, SIG_DFL);
    execvp(command[0], command);
    const int error = errno;
    const bool is_here = !strchr(command[0], '/') && access(command[0], F_OK) == 0;
    fputs("geodet run: cannot run ", stderr);
    put_single_line(stderr, command[0]);
    fprintf(stderr, ": %s\n",
            error == ENOENT && is_here ? "it is not on the PATH; put python or ./ before it"
                                       : strerror(error));
    return error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
}

void child_become(char **command) {
    _exit(become(command));
}

int child_run(char **command, bool *started) {
    static const int signals[] = {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
    sigset_t awaited;
    sigset_t before;
    sigemptyset(&awaited);
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        sigaddset(&awaited, signals[i]);
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &awaited, &before);

    int failure[2]; /* closed by a successful exec */
    const pid_t child = pipe2(failure, O_CLOEXEC) == 0 ? fork() : -1;
    if (child < 0)
        die("cannot start %s: %s", command[0], strerror(errno));
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL); /* the one signal that cannot be passed on */
        sigprocmask(SIG_SETMASK, &before, NULL);
        const char code = (char)become(command);
        _exit(write(failure[1], &code, 1) == 1 ? code : EXIT_CANNOT_RUN);
    }
    close(failure[1]);
    char code = 0;
    *started = read(failure[0], &code, 1) == 0;
    close(failure[0]);
    int status = 0;
    while (waitpid(child, &status, WNOHANG) == 0) {
        siginfo_t received;
        /* What the terminal sends, the command has too. */
        if (sigwaitinfo(&awaited, &received) > 0 && received.si_signo != SIGCHLD &&
            received.si_code != SI_KERNEL)
            kill(child, received.si_signo);
    }
    return status;
}

int child_mirror(int status) {
    if (!WIFSIGNALED(status))
        return WEXITSTATUS(status);
    const int number = WTERMSIG(status);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0}); /* or it would replace the command's core file */
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    signal(number, SIG_DFL);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    raise(number);
    return EXIT_SIGNALLED + number;
}

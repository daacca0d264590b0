#include "private_config.h"

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "streams.h"

bool wtimep_is_open_as(const struct stat *file, int descriptor)
{
    struct stat opened;

    return fstat(descriptor, &opened) == 0 && file->st_dev == opened.st_dev &&
           file->st_ino == opened.st_ino;
}

/* By descriptor. A duplicate of 0 is none. */
static struct {
    struct stat file;
    int duplicate;
} originals[STDERR_FILENO + 1];

/* The lowest priority runs first. A descriptor that is closed now leaves zeros, which no file has.
 */
__attribute__((constructor(101))) static void note_originals(void)
{
    for (int number = STDOUT_FILENO; number <= STDERR_FILENO; number++)
        fstat(number, &originals[number].file);
}

int wtimep_stream_original(int number)
{
    const int duplicate = originals[number].duplicate;

    if (wtimep_is_open_as(&originals[number].file, number))
        return number;
    return duplicate && wtimep_is_open_as(&originals[number].file, duplicate) ? duplicate : -1;
}

/* A child that becomes a daemon must not hold the launcher's pipe open. */
static void close_duplicates(void)
{
    for (int number = STDOUT_FILENO; number <= STDERR_FILENO; number++) {
        const int duplicate = originals[number].duplicate;

        if (duplicate && wtimep_is_open_as(&originals[number].file, duplicate))
            close(duplicate);
        originals[number].duplicate = 0;
    }
}

void wtimep_stream_keep_original(int number)
{
    /* Above the numbers that scripts choose, and that a program's first files get. */
    const int lowest = 241;
    const int duplicate =
        !originals[number].duplicate ? fcntl(number, F_DUPFD_CLOEXEC, lowest) : -1;

    if (duplicate >= 0) {
        originals[number].duplicate = duplicate;
        pthread_atfork(NULL, NULL, close_duplicates);
    }
}

/* To ignore a signal discards it if it is pending. A handler may not call sigwait(). */
static void discard(int number, const sigset_t *was_pending)
{
    struct sigaction action;
    sigset_t pending;

    if (!sigismember(was_pending, number) && sigpending(&pending) == 0 &&
        sigismember(&pending, number) &&
        sigaction(number, &(struct sigaction){.sa_handler = SIG_IGN}, &action) == 0)
        sigaction(number, &action, NULL);
}

int wtimep_without_write_signals(int (*work)(void *context), void *context)
{
    sigset_t fatal, before, pending;

    sigemptyset(&fatal);
    sigaddset(&fatal, SIGPIPE);
    sigaddset(&fatal, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &fatal, &before);
    sigpending(&pending);

    const int result = work(context);

    discard(SIGPIPE, &pending);
    discard(SIGXFSZ, &pending);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return result;
}

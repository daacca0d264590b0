/* The handler that stands in for the default action of the signals that end a job. */
#include "private_config.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

#include "ending_posix.h"
#include "platform.h"

/* What launchers, resource managers and people send to end a job. */
static const struct {
    int number;
    const char *reason;
} SIGNALS[] = {{SIGTERM, "the process got SIGTERM"}, {SIGINT, "the process got SIGINT"},
               {SIGHUP, "the process got SIGHUP"},   {SIGXCPU, "the process got SIGXCPU"},
               {SIGUSR1, "the process got SIGUSR1"}, {SIGUSR2, "the process got SIGUSR2"},
               {SIGALRM, "the process got SIGALRM"}};
enum { SIGNAL_COUNT = sizeof SIGNALS / sizeof *SIGNALS };

static struct sigaction action; /* written before `has_handlers` is set */
static atomic_bool has_handlers;

static const char *reason_for(int number)
{
    for (size_t i = 0; i < SIGNAL_COUNT; i++)
        if (SIGNALS[i].number == number)
            return SIGNALS[i].reason;
    return NULL;
}

const struct sigaction *wtimep_ending_action(int number)
{
    return has_handlers && wtimep_ending_is_watched() && reason_for(number) ? &action : NULL;
}

/* Under wtime-run, sigaction() calls our handler the default. */
static bool would_kill(int number)
{
    struct sigaction current;

    return sigaction(number, NULL, &current) == 0 &&
           (current.sa_handler == SIG_DFL || current.sa_handler == action.sa_handler);
}

/* It dies with the lock held, so that another thread's exit cannot come first. A handler that the
 * program has installed since may pass a signal on to this one. Whether that wants the process to
 * die cannot be known, so the process then lives. */
static void on_signal(int number)
{
    const int saved_errno = errno;
    const bool kills = would_kill(number);
    const bool is_locked =
        reason_for(number) && wtimep_ending_lock_and_save(OCCASION_SIGNAL, reason_for(number));
    sigset_t only;

    if (kills) {
        if (wtimep_ending_is_watched())
            has_handlers = false;
        signal(number, SIG_DFL);
        sigemptyset(&only);
        sigaddset(&only, number);
        pthread_sigmask(SIG_UNBLOCK, &only, NULL);
        raise(number);
    }
    if (is_locked)
        wtimep_unlock(OUTPUT_LOCK);
    errno = saved_errno;
}

/* The first process of a container is immune to the default action, so no signal would kill it. */
void wtimep_install_handlers(void)
{
    if (getpid() == 1)
        return;
    action = (struct sigaction){.sa_handler = on_signal, .sa_flags = SA_RESTART};
    sigfillset(&action.sa_mask);
    has_handlers = true;
    for (size_t i = 0; i < SIGNAL_COUNT; i++)
        if (would_kill(SIGNALS[i].number))
            sigaction(SIGNALS[i].number, &action, NULL);
}

void wtimep_remove_handlers(void)
{
    has_handlers = false;
    for (size_t i = 0; i < SIGNAL_COUNT; i++)
        if (would_kill(SIGNALS[i].number))
            signal(SIGNALS[i].number, SIG_DFL);
}

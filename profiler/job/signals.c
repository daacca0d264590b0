/* Makes our signal handler *be* the default action, as far as the program can tell. It is told
 * SIG_DFL where ours is installed, and where it installs SIG_DFL it gets ours. MPI_Abort is here
 * too, as the other way in which a program ends itself. */
#include "private_config.h"

#include <dlfcn.h>
#include <errno.h>
#include <signal.h>

#include "early_end.h"
#include "preload/loader.h"
#include "regions/ending.h"

typedef void (*handler)(int);

enum { CLASSIC_SIGNALS = 32 }; /* all that are watched lie below this */

/* The program's actions with SA_RESETHAND, for which run_once() stands in. */
static struct sigaction once[CLASSIC_SIGNALS];

static int real_sigaction(int number, const struct sigaction *action, struct sigaction *old)
{
    return NEXT(sigaction)(number, action, old);
}

static void adopt(int number);

/* The kernel has just restored the true default. */
static void run_once(int number, siginfo_t *info, void *context)
{
    const struct sigaction action = once[number];

    adopt(number);
    if (action.sa_flags & SA_SIGINFO)
        action.sa_sigaction(number, info, context);
    else
        action.sa_handler(number);
}

/* After the program has changed a signal's action. */
static void adopt(int number)
{
    const int saved_errno = errno;
    const struct sigaction *ours = wtimep_ending_action(number);
    struct sigaction action;

    if (!ours || real_sigaction(number, NULL, &action) != 0)
        return;
    if (action.sa_handler == SIG_DFL) {
        real_sigaction(number, ours, NULL);
    } else if ((unsigned)action.sa_flags & SA_RESETHAND && action.sa_handler != SIG_IGN &&
               action.sa_sigaction != run_once) {
        once[number] = action;
        action.sa_sigaction = run_once;
        action.sa_flags |= SA_SIGINFO;
        real_sigaction(number, &action, NULL);
    }
    errno = saved_errno;
}

void wtimep_signals_adopt_all(void)
{
    for (int number = 1; number < CLASSIC_SIGNALS; number++)
        adopt(number);
}

/* What the program is to see of an action that was installed. */
static struct sigaction disguise(int number, struct sigaction action)
{
    const struct sigaction *ours = wtimep_ending_action(number);

    if (ours && action.sa_handler == ours->sa_handler)
        return (struct sigaction){.sa_handler = SIG_DFL};
    return action.sa_sigaction == run_once && number < CLASSIC_SIGNALS ? once[number] : action;
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's are reserved */
WTIME_API int sigaction(int number, const struct sigaction *action, struct sigaction *old)
{
    const int result = real_sigaction(number, action, old);

    if (result == 0 && old)
        *old = disguise(number, *old);
    if (result == 0 && action)
        adopt(number);
    return result;
}

/* These do not go through the exported sigaction(). In strict ISO C, glibc's signal() is the
 * second.
 */
#define SIGNAL_FUNCTIONS(X) X(signal) X(__sysv_signal) X(sysv_signal) X(bsd_signal) X(sigset)

#define WRAP_SIGNAL(name)                                                                          \
    static _Atomic any_function next_##name;                                                       \
    WTIME_API handler name(int number, handler new)                                                \
    {                                                                                              \
        const handler old =                                                                        \
            ((handler(*)(int, handler))next_definition(#name, &next_##name))(number, new);         \
        const handler seen = disguise(number, (struct sigaction){.sa_handler = old}).sa_handler;   \
                                                                                                   \
        adopt(number);                                                                             \
        return seen;                                                                               \
    }

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
SIGNAL_FUNCTIONS(WRAP_SIGNAL)

/* A handler may be the first to call these, and dlsym() is not safe there. */
__attribute__((constructor)) static void load(void)
{
#define FIND_NEXT(name) next_##name = __extension__(any_function) dlsym(RTLD_NEXT, #name);
    SIGNAL_FUNCTIONS(FIND_NEXT)
    real_sigaction(SIGTERM, NULL, NULL);
}

/* A profiler's MPI_Abort calls our PMPI_Abort, and the second ending for one reason is ignored. */
static const char ABORTED[] = "the program called MPI_Abort";

#define WRAP_ABORT(symbol)                                                                         \
    WTIME_API int symbol(mpi_handle comm, int code)                                                \
    {                                                                                              \
        wtimep_ending_now(OCCASION_ABORT, ABORTED);                                                \
        return NEXT(symbol)(comm, code);                                                           \
    }

WRAP_ABORT(MPI_Abort)
WRAP_ABORT(PMPI_Abort)

/* The signals that end a job, the exit, and the threads and forks that decide whether there is a
 * writing thread (writer_posix.c). */
#include "private_config.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/select.h>
#include <time.h>
#include <unistd.h>
#ifdef __GLIBC__
#include <link.h>
#include <sys/auxv.h>
#endif

#include "base/filename.h"
#include "base/output.h"
#include "profile/platform.h"
#include "profile/thread.h"
#include "writer.h"

/* A signal that is ignored stays so. Programs give the last two other meanings, so they are watched
 * only where they would kill. */
static struct watched {
    int number;
    const char *reason;
    bool even_if_handled;
    atomic_int has_come; /* exchanging a byte would need libatomic on RISC-V */
    struct sigaction previous;
} signals[] = {{.number = SIGTERM, .reason = "the process got SIGTERM", .even_if_handled = true},
               {.number = SIGINT, .reason = "the process got SIGINT", .even_if_handled = true},
               {.number = SIGXCPU, .reason = "the process got SIGXCPU", .even_if_handled = true},
               {.number = SIGHUP, .reason = "the process got SIGHUP"},
               {.number = SIGUSR2, .reason = "the process got SIGUSR2"}};
enum { SIGNALS = sizeof signals / sizeof *signals, CLASSIC_SIGNALS = 32 };

static const int64_t SECOND_NS = 1000000000;

static struct watch watch;
static bool has_launcher;
static atomic_bool is_started, is_ended;
static _Atomic pid_t owner;             /* of these variables, which a child of vfork shares */
static _Atomic(struct watched *) fatal; /* a signal that would already have killed the process */

/* A thread with a value keeps the writing thread. The value has bit 0 set, and a bit for each
 * signal that the thread had blocked when it got it. */
static pthread_key_t key;
static atomic_int has_key;
static pthread_once_t once = PTHREAD_ONCE_INIT;
static int64_t loaded_ns;

static void on_signal(int number, siginfo_t *info, void *context);

static struct watched *find(int number)
{
    for (struct watched *watched = signals; watched < signals + SIGNALS; watched++)
        if (watched->number == number)
            return watched;
    return NULL;
}

static bool is_a_handler(const struct sigaction *action)
{
    return action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN;
}

static bool is_ours(int number)
{
    struct sigaction current;

    return sigaction(number, NULL, &current) == 0 && current.sa_sigaction == on_signal;
}

/* A handler of the program's still runs with its own mask and flags. */
static void install(const struct watched *watched)
{
    struct sigaction action = watched->previous;

    if (!is_a_handler(&action)) {
        action.sa_flags = SA_RESTART | SA_ONSTACK;
        sigfillset(&action.sa_mask);
    }
    action.sa_flags |= SA_SIGINFO;
    action.sa_sigaction = on_signal;
    sigaction(watched->number, &action, NULL);
}

/* Lets the signal, if there is one, take its course. */
static void die_of(const struct watched *watched)
{
    sigset_t only;

    if (!watched)
        return;
    sigaction(watched->number, &watched->previous, NULL);
    sigemptyset(&only);
    sigaddset(&only, watched->number);
    pthread_sigmask(SIG_UNBLOCK, &only, NULL);
    raise(watched->number);
}

static void die(void)
{
    die_of(fatal);
}

static int64_t date_ns(void)
{
    struct timespec now;

    clock_gettime(CLOCK_REALTIME, &now);
    return now.tv_sec * SECOND_NS + now.tv_nsec;
}

/* When one rank ends, MPICH's launcher kills the others at once, and reports that as the job's
 * status. So a rank gives the others time to write, and then all end together, at a round date. */
void wtimep_watch_wait_for_ranks(wtime_instant began_writing)
{
    const int64_t least_ns = SECOND_NS / 4, round_ns = SECOND_NS / 2;
    int64_t ns = least_ns + wtime_diff(began_writing, wtime_now()).ns / 2;

    if (!has_launcher)
        return;
    ns += round_ns - (date_ns() + ns) % round_ns;
    pselect(
        0, NULL, NULL, NULL,
        &(struct timespec){.tv_sec = (time_t)(ns / SECOND_NS), .tv_nsec = (long)(ns % SECOND_NS)},
        NULL);
}

static void write_and_die(struct watched *watched)
{
    const wtime_instant began = wtime_now();
    struct watched *none = NULL;

    /* A signal often comes twice: from the resource manager, and passed on by the launcher. */
    if (!atomic_compare_exchange_strong(&fatal, &none, watched))
        return;
    if (!wtimep_writer_ask(OCCASION_SIGNAL, watched->reason)) {
        wtimep_writer_then(die);
        return;
    }
    wtimep_watch_wait_for_ranks(began);
    die();
}

/* A handler that the program installs later may pass the signal on to this one. Whether it wants
 * the process to die cannot be known, so the process then lives. So does the first process of a
 * container, which is immune to the default action. */
static void on_signal(int number, siginfo_t *info, void *context)
{
    const int saved_errno = errno;
    struct watched *watched = find(number);

    if (!watched) /* the program has lent this handler to another signal */
        return;

    const struct sigaction *previous = &watched->previous;
    const bool kills = !is_a_handler(previous) && is_ours(number) && getpid() != 1;

    if (owner == getpid() || wtimep_writer_is_running()) {
        /* SIGXCPU comes every second, and a trace can take longer than that. */
        const bool is_repeat = atomic_exchange(&watched->has_come, true) && number == SIGXCPU;

        if (kills)
            write_and_die(watched);
        else
            wtimep_writer_ask(is_repeat ? OCCASION_COPY : OCCASION_SIGNAL, watched->reason);
    } else if (kills) {
        die_of(watched);
    }
    errno = saved_errno;
    if (is_a_handler(previous) && previous->sa_flags & SA_SIGINFO)
        previous->sa_sigaction(number, info, context);
    else if (is_a_handler(previous))
        previous->sa_handler(number);
}

static uintptr_t blocked_signals(void)
{
    uintptr_t bits = 0;
    sigset_t mask;

    pthread_sigmask(SIG_BLOCK, NULL, &mask);
    for (int number = 1; number < CLASSIC_SIGNALS; number++)
        bits |= (uintptr_t)(sigismember(&mask, number) == 1) << number;
    return bits;
}

/* A signal is blocked while its handler runs. A thread that blocks a handled signal for some other
 * reason, and did not at its first region, is taken for one in a handler too. */
static bool is_in_handler(void)
{
    const uintptr_t usual = has_key ? (uintptr_t)pthread_getspecific(key) : 0;
    const uintptr_t blocked = blocked_signals() & ~usual;

    /* With none left to keep it, the writing thread may be the last, and so be the one to exit. */
    if (!usual && !wtimep_writer_is_running())
        return false;
    for (int number = 1; number < CLASSIC_SIGNALS; number++) {
        struct sigaction action;

        if (!(blocked >> number & 1) || sigaction(number, NULL, &action) != 0)
            continue;

        const struct watched *watched = find(number);

        if ((watched && watched->has_come) ||
            (is_a_handler(&action) && action.sa_sigaction != on_signal))
            return true;
    }
    return false;
}

bool wtimep_watch_has_seen(int64_t then_ns)
{
    return loaded_ns < then_ns && then_ns <= date_ns();
}

static void thread_ends(void *value)
{
    (void)value;
    wtimep_writer_keep(-1);
}

/* Most children only exec, so a child gets its thread at its own first region. */
static void in_child(void)
{
    owner = getpid();
    fatal = NULL;
    has_launcher = false;
    for (struct watched *watched = signals; watched < signals + SIGNALS; watched++)
        watched->has_come = false;
    wtimep_writer_forget(has_key && pthread_getspecific(key));
    wtimep_threads_at_next_path(wtimep_watch_this_thread);
}

static void initialize(void)
{
    /* This registers the locks' fork handlers, which must run before ours in a child. No lock may
     * be held while registering, since a fork on another thread may be waiting for it. */
    wtimep_lock(OUTPUT_LOCK);
    wtimep_unlock(OUTPUT_LOCK);
    pthread_atfork(NULL, NULL, in_child);
    loaded_ns = date_ns();
    has_key = pthread_key_create(&key, thread_ends) == 0;
}

static void count_this_thread(void)
{
    pthread_once(&once, initialize);

    const bool is_new = has_key && !pthread_getspecific(key);

    /* NOLINTNEXTLINE(performance-no-int-to-ptr): it is only ever read as an integer */
    if (has_key && pthread_setspecific(key, (void *)(blocked_signals() | 1)) == 0 && is_new)
        wtimep_writer_keep(1);
}

void wtimep_watch_this_thread(void)
{
    count_this_thread();
    if (!is_started || wtimep_writer_is_running())
        return;
    wtimep_lock(OUTPUT_LOCK);
    wtimep_writer_start(&watch);
    wtimep_unlock(OUTPUT_LOCK);
}

int wtimep_watch_start(const struct watch *wanted)
{
    if (is_started)
        return 0;
    watch = *wanted;
    owner = getpid();
    has_launcher = wtimep_has_launcher();
    is_started = true;

    const int error = wtimep_writer_start(&watch);

    for (struct watched *watched = signals; !error && watched < signals + SIGNALS; watched++) {
        sigaction(watched->number, NULL, &watched->previous);
        if (watched->previous.sa_handler == SIG_DFL ||
            (watched->even_if_handled && is_a_handler(&watched->previous)))
            install(watched);
    }
    return error;
}

/* The main thread keeps the writing thread, even if only other threads have regions. */
__attribute__((constructor)) static void load(void)
{
    count_this_thread();
}

void wtimep_watch_end(const char *partial)
{
    if (!is_started || is_ended)
        return;

    const struct watched *ending = fatal;
    const bool in_handler = is_in_handler();

    if (!partial)
        partial = ending       ? ending->reason
                  : in_handler ? "the program exited in a signal handler"
                               : NULL;
    /* With no writing thread, this one would have to call malloc, which it may be inside of. */
    if ((in_handler && !wtimep_writer_is_running()) || !wtimep_writer_finish(&watch, partial))
        wtimep_warn("no final report or trace: the writing could not go on during this exit");
    is_ended = true;
}

/* If this code is part of a plug-in, nothing may point to it afterwards. */
static void finish(void)
{
    if (is_started) {
        wtimep_watch_end(NULL);
        die();
        for (const struct watched *watched = signals; watched < signals + SIGNALS; watched++)
            if (is_ours(watched->number))
                sigaction(watched->number, &watched->previous, NULL);
    }
    if (atomic_exchange(&has_key, false))
        pthread_key_delete(key);
    wtimep_platform_detach_all();
}

/* A program's destructors run before those of its shared libraries, which may use the program's
 * copy of this code. glibc runs an exit handler that is registered now after all of them. */
#ifdef __GLIBC__
extern const ElfW(Ehdr) __ehdr_start __attribute__((weak, visibility("hidden")));

static bool finish_later(void)
{
    const ElfW(Ehdr) *module = &__ehdr_start;

    return module && (uintptr_t)module + module->e_phoff == getauxval(AT_PHDR) &&
           atexit(finish) == 0;
}
#else
#define finish_later() false
#endif

/* The lowest priority runs last: after exit handlers, and after this module's other destructors. */
__attribute__((destructor(101))) static void unload(void)
{
    if (!finish_later())
        finish();
}

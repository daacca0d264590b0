/* All atomics here are sequentially consistent. */
#include "private_config.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>
#ifdef __GLIBC__
#include <link.h>
#include <sys/auxv.h>
#endif

#include "base/launcher.h"
#include "base/settings.h"
#include "base/warn.h"
#include "ending.h"
#include "output/file.h"
#include "platform.h"
#include "wide.h"

/* The interval leaves a slow file system some time before a copy is a minute old. */
enum { DEFAULT_INTERVAL_S = 45, MIN_INTERVAL_MS = 10 };
static const int64_t MILLISECOND_NS = 1000000, SECOND_NS = 1000000000;

/* What launchers, resource managers and people send to end a job. */
static const struct {
    int number;
    const char *reason;
} SIGNALS[] = {{SIGTERM, "the process got SIGTERM"}, {SIGINT, "the process got SIGINT"},
               {SIGHUP, "the process got SIGHUP"},   {SIGXCPU, "the process got SIGXCPU"},
               {SIGUSR1, "the process got SIGUSR1"}, {SIGUSR2, "the process got SIGUSR2"},
               {SIGALRM, "the process got SIGALRM"}};
enum { SIGNAL_COUNT = sizeof SIGNALS / sizeof *SIGNALS };

/* These are written under OUTPUT_LOCK. */
static ending_saver *save_process;
static _Atomic(const struct job_watch *) job;
static struct sigaction action;
static int64_t start_ns, interval_ns; /* an interval of 0 is for no copies */
static bool has_other_ranks, is_preloaded;

/* On the job's clock if there is one; 0 for never. On a 32-bit CPU a reader may see half a change.
 * It then looks again under the lock, or within a second. */
static struct wide next_copy_ns;

static atomic_bool has_handlers;
static _Atomic pid_t owner; /* of these variables, which a child of vfork shares; 0 at first */

/* Copies come after 1, 2, 4 ... s, until they are an interval apart. So the last one holds half of
 * the run, or all but one interval of it. */
static void schedule_copy(int64_t now_ns)
{
    const int64_t age_ns = now_ns - start_ns;
    int64_t due_ns = interval_ns < SECOND_NS ? interval_ns : SECOND_NS;

    while (due_ns <= age_ns && due_ns < interval_ns)
        due_ns *= 2;
    if (interval_ns && due_ns <= age_ns)
        due_ns += ((age_ns - due_ns) / interval_ns + 1) * interval_ns;
    wide_store(&next_copy_ns, interval_ns ? start_ns + due_ns : 0);
}

static int64_t job_time_ns(int64_t local_ns)
{
    const struct job_watch *watch = job;

    return watch ? watch->to_global(local_ns) : local_ns;
}

/* At most a second, so that every thread soon learns of a watch that has begun since. */
static int64_t time_to_copy_ns(int64_t now_ns)
{
    const int64_t due_ns = wide_load(&next_copy_ns, memory_order_relaxed);
    const int64_t ns = due_ns ? due_ns - job_time_ns(now_ns) : SECOND_NS;

    return ns < SECOND_NS ? ns : SECOND_NS;
}

/* Returns true if the other ranks still need time to save. */
static bool save(enum occasion occasion, const char *partial)
{
    const struct job_watch *watch = job;
    const bool needs_time = save_process && save_process(occasion, partial);

    return watch ? watch->save(occasion, partial) : needs_time;
}

int64_t wtimep_copy_if_due(int64_t now_ns)
{
    const int64_t left_ns = time_to_copy_ns(now_ns);

    if (left_ns > 0)
        return now_ns + left_ns;
    /* If another thread is saving, this one need not wait for it. */
    if (!wtimep_lock_try(OUTPUT_LOCK))
        return now_ns + MIN_INTERVAL_MS * MILLISECOND_NS;

    const int saved_errno = errno;

    if (time_to_copy_ns(now_ns) <= 0) {
        if (owner == getpid())
            save(OCCASION_COPY, PARTIAL_COPY);
        schedule_copy(job_time_ns(wtime_now().ns));
    }
    wtimep_unlock(OUTPUT_LOCK);
    errno = saved_errno;
    return now_ns + time_to_copy_ns(now_ns);
}

/* When one rank ends, MPICH's launcher kills the others at once, and reports that as the job's
 * status. So a rank gives the others time to write, and then all end together, at a round date. */
static void wait_for_ranks(wtime_span writing)
{
    const int64_t least_ns = SECOND_NS / 4, round_ns = SECOND_NS / 2;
    int64_t ns = least_ns + writing.ns / 2;

    ns += round_ns - (wtimep_date_ns() + ns) % round_ns;
    poll(NULL, 0, (int)(ns / MILLISECOND_NS));
}

/* Returns true with OUTPUT_LOCK held, or false if there is nothing that this process could save. */
static bool lock_and_end(enum occasion occasion, const char *partial)
{
    if (owner != getpid())
        return false;
    if (!wtimep_lock_in_handler()) {
        wtimep_warn("no final report or trace: another thread is stuck in fork()");
        return false;
    }

    const wtime_instant began = wtime_now();

    if (save(occasion, partial) && has_other_ranks)
        wait_for_ranks(wtime_diff(began, wtime_now()));
    job = NULL;
    return true;
}

void wtimep_ending_now(const char *partial)
{
    static _Thread_local const char *last_partial;

    if (partial == last_partial)
        return;
    last_partial = partial;
    if (lock_and_end(OCCASION_SUDDEN_END, partial))
        wtimep_unlock(OUTPUT_LOCK);
}

static const char *reason_for(int number)
{
    for (size_t i = 0; i < SIGNAL_COUNT; i++)
        if (SIGNALS[i].number == number)
            return SIGNALS[i].reason;
    return NULL;
}

const struct sigaction *wtimep_ending_action(int number)
{
    return has_handlers && owner == getpid() && reason_for(number) ? &action : NULL;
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
        reason_for(number) && lock_and_end(OCCASION_SUDDEN_END, reason_for(number));
    sigset_t only;

    if (kills) {
        if (owner == getpid())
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
static void install_handlers(void)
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

static int64_t read_interval_ns(void)
{
    const char *text = wtimep_setting_getenv("WTIME_REPORT_INTERVAL");
    const bool is_set = !wtimep_setting_is(text, "");
    wtime_span interval = {0};

    if (is_set && wtimep_setting_off(text))
        return 0;
    if (wtimep_setting_time(text, &interval) &&
        (!interval.ns || interval.ns >= MIN_INTERVAL_MS * MILLISECOND_NS))
        return interval.ns;
    if (is_set && wtimep_launcher_rank() == 0)
        wtimep_warn("WTIME_REPORT_INTERVAL=%s is not 'off' or a time from %dms up; using %ds", text,
                    MIN_INTERVAL_MS, DEFAULT_INTERVAL_S);
    return DEFAULT_INTERVAL_S * SECOND_NS;
}

static void watch_from(int64_t ns)
{
    if (!owner) {
        owner = getpid();
        has_other_ranks = wtimep_has_launcher();
        interval_ns = read_interval_ns();
        install_handlers();
    }
    start_ns = ns;
    schedule_copy(ns);
}

void wtimep_ending_watch_process(ending_saver *saver)
{
    save_process = saver;
    if (!job)
        watch_from(wtime_now().ns);
}

void wtimep_ending_watch_job(const struct job_watch *watch)
{
    wtimep_lock(OUTPUT_LOCK);
    is_preloaded = true;
    job = watch;
    watch_from(watch ? watch->start_ns : wtime_now().ns);
    wtimep_unlock(OUTPUT_LOCK);
}

static void in_child(void)
{
    if (!owner)
        return;
    owner = getpid();
    job = NULL;
    has_other_ranks = false;
    watch_from(wtime_now().ns);
}

__attribute__((constructor)) static void load(void)
{
    pthread_atfork(NULL, NULL, in_child);
}

/* If this code is part of a plug-in, nothing may point to it afterwards. */
static void finish(void)
{
    if (lock_and_end(OCCASION_EXIT, NULL)) {
        save_process = NULL;
        has_handlers = false;
        for (size_t i = 0; i < SIGNAL_COUNT; i++)
            if (would_kill(SIGNALS[i].number))
                signal(SIGNALS[i].number, SIG_DFL);
        wtimep_unlock(OUTPUT_LOCK);
    }
    wtimep_platform_detach_all();
}

/* Other libraries' destructors may yet use regions, or call MPI_Finalize. glibc runs an exit
 * handler that is registered now after all of them. That is safe if this code cannot be unloaded:
 * if it is part of the program itself, or the preloaded library needs it. */
#ifdef __GLIBC__
extern const ElfW(Ehdr) __ehdr_start __attribute__((weak, visibility("hidden")));

static bool finish_later(void)
{
    const ElfW(Ehdr) *module = &__ehdr_start;
    const bool is_in_program = module && (uintptr_t)module + module->e_phoff == getauxval(AT_PHDR);

    return (is_in_program || is_preloaded) && atexit(finish) == 0;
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

/* Who saves at an ending or for a copy. All atomics here are sequentially consistent. */
#include "private_config.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

#include "base/launcher.h"
#include "base/warn.h"
#include "copy_schedule.h"
#include "ending_posix.h"
#include "output/file.h"
#include "platform.h"
#include "wide.h"

static const int64_t MILLISECOND_NS = 1000000, SECOND_NS = 1000000000;

/* These are written under OUTPUT_LOCK. */
static process_saver *save_process;
static _Atomic(const struct job_watch *) job;
static struct copy_schedule schedule;
static int64_t start_ns;
static bool has_other_ranks;

/* On the job's clock if there is one; 0 for never. On a 32-bit CPU a reader may see half a change.
 * It then looks again under the lock, or within a second. */
static struct wide next_copy_ns;

static _Atomic pid_t owner; /* of these variables; 0 at first */

bool wtimep_ending_is_watched(void)
{
    return owner == getpid();
}

static void schedule_copy(int64_t now_ns)
{
    wide_store(&next_copy_ns, schedule.interval_ns
                                  ? start_ns + wtimep_next_copy_ns(&schedule, now_ns - start_ns)
                                  : 0);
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

/* Returns true if the other ranks have had time to save. */
static bool save(enum occasion occasion, const char *partial)
{
    const struct job_watch *watch = job;

    if (save_process)
        save_process(occasion, partial);
    return watch ? watch->save(occasion, partial) : !save_process;
}

static void make_copy(void)
{
    const struct job_watch *watch = job;
    const wtime_instant began = wtime_now();

    if (wtimep_ending_is_watched())
        save(OCCASION_COPY, PARTIAL_COPY);

    const wtime_span pause = wtime_diff(began, wtime_now());

    if (watch)
        watch->note_pause(pause);
    schedule.copies++;
    schedule.spent_ns += pause.ns;
    schedule_copy(job_time_ns(began.ns + pause.ns));
}

int64_t wtimep_copy_if_due(int64_t now_ns)
{
    const int64_t left_ns = time_to_copy_ns(now_ns);

    if (left_ns > 0)
        return now_ns + left_ns;
    /* If another thread is saving, this one need not wait for it. */
    if (!wtimep_lock_try(OUTPUT_LOCK))
        return now_ns + 10 * MILLISECOND_NS;

    const int saved_errno = errno;

    if (time_to_copy_ns(now_ns) <= 0)
        make_copy();
    wtimep_unlock(OUTPUT_LOCK);
    errno = saved_errno;
    return now_ns + time_to_copy_ns(now_ns);
}

/* When one rank ends, MPICH's launcher kills the others at once, and reports that as the job's
 * status. So a rank that a signal ends gives the others time to write, and then all end together,
 * at a round date. */
static void wait_for_ranks(wtime_span writing)
{
    const int64_t least_ns = SECOND_NS / 4, round_ns = SECOND_NS / 2;
    int64_t ns = least_ns + writing.ns / 2;

    ns += round_ns - (wtimep_date_ns() + ns) % round_ns;
    poll(NULL, 0, (int)(ns / MILLISECOND_NS));
}

bool wtimep_ending_lock_and_save(enum occasion occasion, const char *partial)
{
    if (!wtimep_ending_is_watched())
        return false;
    if (!wtimep_lock_in_handler()) {
        wtimep_warn("no final report or trace: another thread is stuck in fork()");
        return false;
    }

    const wtime_instant began = wtime_now();

    if (!save(occasion, partial) && occasion == OCCASION_SIGNAL && has_other_ranks)
        wait_for_ranks(wtime_diff(began, wtime_now()));
    job = NULL;
    if (occasion == OCCASION_EXIT)
        save_process = NULL;
    return true;
}

void wtimep_ending_now(enum occasion occasion, const char *partial)
{
    static _Thread_local const char *last_partial;

    if (partial == last_partial)
        return;
    last_partial = partial;
    if (wtimep_ending_lock_and_save(occasion, partial))
        wtimep_unlock(OUTPUT_LOCK);
}

static void watch_from(int64_t ns)
{
    if (!owner) {
        owner = getpid();
        has_other_ranks = wtimep_has_launcher();
        schedule = wtimep_read_copy_schedule();
        wtimep_install_handlers();
    }
    start_ns = ns;
    schedule_copy(ns);
}

void wtimep_ending_watch_process(process_saver *saver)
{
    save_process = saver;
    if (!job)
        watch_from(wtime_now().ns);
}

void wtimep_ending_watch_job(const struct job_watch *watch)
{
    wtimep_lock(OUTPUT_LOCK);
    wtimep_is_preloaded = true;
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

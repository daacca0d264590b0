#include "private_config.h"

#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "call_numbers.h"
#include "collectives.h"
#include "cpu_use.h"
#include "lanes.h"
#include "preload/loader.h"
#include "preload/world.h"
#include "regions/ending.h"
#include "regions/region.h"
#include "sites.h"
#include "sync/history.h"

static int64_t to_job_time(int64_t local_ns);

static int64_t do_periodic_work(int64_t local_ns)
{
    struct mpi_thread *thread = wtimep_mpi_thread;
    /* The wait in MPI_Finalize is left out, since it sleeps where other calls keep running. */
    const int64_t reading_ns = thread->lane.event.call == CALL_MPI_Finalize
                                   ? INT64_MAX
                                   : wtimep_cpu_use_update(&thread->cpu_use, &thread->lane);
    const int64_t copy_ns = wtimep_copy_if_due(local_ns);

    return reading_ns < copy_ns ? reading_ns : copy_ns;
}

static struct recorder recorder = {.functions = wtimep_call_names,
                                   .to_job_time = to_job_time,
                                   .find_site = wtimep_find_site,
                                   .add_to_tree = wtimep_region_add_call,
                                   .do_periodic_work = do_periodic_work};

/* A saver reads `run` once it has seen RUNNING, and `final` once it has seen ENDED. While the run
 * goes on, the CPU time in `run` is that at its start. */
static _Atomic enum stage { NOT_STARTED, RUNNING, ENDED } stage;
static struct record_run run, final;
static struct sync_history *history;
static int64_t paused_ns, paused_since_ns;
static _Atomic int64_t own_pauses_ns;

static int64_t to_job_time(int64_t local_ns)
{
    return wtimep_world_global_ns(local_ns) - run.epoch_ns;
}

static void use_tree(void)
{
    atomic_fetch_or(&recorder.modes, MODE_TREE);
}

bool wtimep_lanes_add(struct lane *lane)
{
    lane->exit_ns = run.began_ns;
    return atomic_load(&stage) == NOT_STARTED || wtimep_lane_start(lane, &recorder);
}

static void describe_library(void)
{
    static char version[MPI_VERSION_BYTES];
    int length = 0;

    wtimep_mpi.Get_library_version(version, &length);
    length = (int)strcspn(version, ",\n");
    snprintf(run.library, sizeof run.library, "%.*s", length, version);
    for (char *tab; (tab = strchr(run.library, '\t'));)
        *tab = ' ';
}

int wtimep_lanes_start(const struct wtime_mpi_clock *clock)
{
    int level = 0;

    wtimep_mpi.Query_thread(&level);
    recorder.ranks = clock->size;
    recorder.is_threaded = level == wtimep_mpi.thread_multiple;
    run.is_threaded = recorder.is_threaded;
    run.clock = clock->leader;
    history = clock->history;
    describe_library();
    wtimep_sites_start();
    wtimep_read_cpus(&run);
    run.cpu_ns = wtimep_process_cpu_ns();

    int64_t latest_ns = wtimep_world_global_ns(wtime_now().ns);
    const int error = wtimep_mpi_reduce(clock, clock->all, wtimep_mpi.max, &latest_ns, 1);

    if (error)
        return error;
    run.epoch_ns = latest_ns;
    run.began_ns = wtime_now().ns;
    wtimep_profile_on_first_use(use_tree);
    atomic_store(&stage, RUNNING);
    wtimep_adopt_thread();
    return 0;
}

void wtimep_lanes_note_own_pause(wtime_span length)
{
    if (!wtimep_mpi_thread || atomic_load(&stage) != RUNNING ||
        atomic_load(&recorder.modes) & MODE_PAUSED)
        return;
    own_pauses_ns += length.ns;
    wtimep_sample_own_pause(&wtimep_mpi_thread->lane, length.ns);
}

static struct record_run run_until(int64_t now_ns)
{
    struct record_run so_far = run;

    so_far.cpu_ns = wtimep_process_cpu_ns() - run.cpu_ns;
    so_far.ended_ns = now_ns;
    so_far.paused_ns = paused_ns;
    if (atomic_load(&recorder.modes) & MODE_PAUSED && now_ns > paused_since_ns)
        so_far.paused_ns += now_ns - paused_since_ns;
    return so_far;
}

int wtimep_lanes_stop(const struct wtime_mpi_clock *clock)
{
    ENTER_WRAPPER();
    struct mpi_thread *const thread = BEGIN_EVENT(is_outermost, CALL_MPI_Finalize);

    wtimep_sites_learn();
    await_members(thread, wtimep_mpi.comm_world, true);
    if (thread) {
        wtimep_cpu_use_update(&thread->cpu_use, &thread->lane);
        stamp_entry(thread);
    }

    const int error = wtimep_mpi_agree(clock, 0);

    if (thread) {
        stamp_exit(thread);
        wtimep_end_collective(thread, comm_of(thread, wtimep_mpi.comm_world), NEEDS_ALL,
                              NO_SIZE_CLASS);
    }
    final = run_until(thread ? thread->lane.exit_ns : wtime_now().ns);
    atomic_store(&stage, ENDED);
    return error;
}

void wtimep_lanes_save(struct record_sink *sink, int64_t saved_ns, void *unused)
{
    const enum stage seen = atomic_load(&stage);

    (void)unused;
    if (seen == NOT_STARTED)
        return;

    struct record_run so_far = seen == ENDED ? final : run_until(saved_ns);

    size_t size;
    const void *models = wtimep_history_hold(history, &size);

    so_far.bound_ns = wtimep_history_worst_bound_ns(models, size, wtime_now().ns);
    sink->put(sink, BLOCK_CLOCK, models, size);
    wtimep_history_release(history);
    sink->put(sink, BLOCK_RUN, &so_far, sizeof so_far);
    for (struct mpi_thread *thread = wtimep_first_thread(); thread; thread = thread->next) {
        wtimep_lane_save(&thread->lane, sink);
        wtimep_open_call_save(thread, saved_ns, sink);
        wtimep_cpu_use_save(&thread->cpu_use, sink);
    }
    wtimep_sites_save(sink);
    sink->put(sink, BLOCK_OWN_PAUSES, &(int64_t){own_pauses_ns}, sizeof(int64_t));
}

/* Level 0 switches the measuring off, and 1 on. Operations are still counted in between, since
 * other ranks may switch at other calls. */
static void switch_measuring(struct mpi_thread *thread, bool pauses)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    struct lane *lane = &thread->lane;

    wtimep_cpu_use_update(&thread->cpu_use, lane);
    stamp_entry(thread);
    lane_begin(lane);
    lane->exit_ns = lane->event.entry_ns;
    pthread_mutex_lock(&lock);

    const bool was_paused = atomic_load(&recorder.modes) & MODE_PAUSED;

    /* A saver that sees the flag also sees since when. */
    if (pauses && !was_paused) {
        paused_since_ns = lane->exit_ns;
        atomic_fetch_or(&recorder.modes, MODE_PAUSED);
    } else if (!pauses && was_paused) {
        atomic_fetch_and(&recorder.modes, ~(unsigned)MODE_PAUSED);
        paused_ns += lane->exit_ns > paused_since_ns ? lane->exit_ns - paused_since_ns : 0;
    }
    pthread_mutex_unlock(&lock);
}

/* A loop of polls that yields the CPU is a wait; see lane_begin_poll(). The next definition is
 * found at the start, since an allocator may yield, and dlsym() may allocate. */
static int (*next_yield)(void);

__attribute__((constructor)) static void find_next_yield(void)
{
    next_yield = (int (*)(void))dlsym(RTLD_NEXT, "sched_yield");
}

WTIME_API int sched_yield(void)
{
    struct mpi_thread *thread = wtimep_mpi_thread;
    const bool is_between_polls = thread && thread->lane.is_polling && !wtimep_wrapper.frame;
    const int64_t began_ns = is_between_polls ? wtime_now_unordered().ns : 0;
    const int result = next_yield ? next_yield() : 0;

    if (is_between_polls)
        thread->lane.yielded_ns += wtime_now_unordered().ns - began_ns;
    return result;
}

/* Other tools take a few more arguments, such as the name of a phase. */
#define WRAP_PCONTROL(symbol)                                                                      \
    WTIME_API int symbol(int level, ...)                                                           \
    {                                                                                              \
        ENTER_WRAPPER();                                                                           \
        struct mpi_thread *const thread =                                                          \
            BEGIN_EVENT(is_outermost && wrapping() & WRAP_TOOL, CALL_MPI_Pcontrol);                \
        void *more[4];                                                                             \
        va_list arguments;                                                                         \
                                                                                                   \
        va_start(arguments, level);                                                                \
        for (size_t i = 0; i < sizeof more / sizeof *more; i++)                                    \
            more[i] = va_arg(arguments, void *);                                                   \
        va_end(arguments);                                                                         \
        if (thread && (level == 0 || level == 1))                                                  \
            switch_measuring(thread, level == 0);                                                  \
        return NEXT(symbol)(level, more[0], more[1], more[2], more[3]);                            \
    }

WRAP_PCONTROL(MPI_Pcontrol)
WRAP_PCONTROL(PMPI_Pcontrol)

#include "private_config.h"

#include <sys/resource.h>
#include <unistd.h>

#include "base/launcher.h"
#include "base/settings.h"
#include "base/warn.h"
#include "harmonize.h"
#include "job.h"
#include "requests.h"
#include "tool.h"
#include "wrap.h"

atomic_uint wtimep_wrapping;
_Thread_local struct wrapper_state wtimep_wrapper;

static unsigned features;
static bool has_started;

static unsigned asked_if_set(const char *variable, enum feature feature)
{
    return wtimep_setting_off(wtimep_setting_getenv(variable)) ? 0 : feature;
}

static void say_left_out(unsigned left_out, const char *reason)
{
    wtimep_warn("wtime-run%s%s%s cannot take effect: %s",
                left_out & FEATURE_REPORT ? " --report" : "",
                left_out & FEATURE_TRACE ? " --trace" : "",
                left_out & FEATURE_HARMONIZE ? " --harmonize" : "", reason);
}

/* Each feature adds collective calls, so a rank may use only those that all ranks were asked for.
 * This is collective over the world, and returns them. Rank 0 says if any had to be left out. */
static unsigned agree_on_features(unsigned asked)
{
    const struct wtime_mpi_clock *clock = wtimep_world_clock();
    int64_t on_any_rank[2] = {asked, ~asked}; /* asked for, and not asked for */
    int rank = 0;

    wtimep_mpi.Comm_rank(wtimep_mpi.comm_world, &rank);
    if (!clock || wtimep_mpi_reduce(clock, clock->all, wtimep_mpi.bor, on_any_rank, 2) != 0) {
        if (asked && rank == 0)
            say_left_out(asked, "the ranks have no common clock");
        return 0;
    }

    const unsigned disputed = (unsigned)(on_any_rank[0] & on_any_rank[1]);

    if (disputed && rank == 0)
        say_left_out(disputed, "every rank has to be started with the same options");
    return asked & ~disputed;
}

static bool is_measuring(void)
{
    return wtimep_tool && features & (FEATURE_REPORT | FEATURE_TRACE);
}

void wtimep_job_start(void)
{
    has_started = true;
    wtimep_world_start();
    features = agree_on_features(asked_if_set(REPORT_VARIABLE, FEATURE_REPORT) |
                                 asked_if_set(TRACE_VARIABLE, FEATURE_TRACE) |
                                 asked_if_set(HARMONIZE_VARIABLE, FEATURE_HARMONIZE));
    if (features & FEATURE_HARMONIZE && !wtimep_harmonize_start(wtimep_world_clock()))
        features &= ~(unsigned)FEATURE_HARMONIZE;
    if (is_measuring())
        wtimep_tool->start(wtimep_world_clock(), features);
    atomic_store(&wtimep_wrapping, (is_measuring() ? WRAP_TOOL : 0U) |
                                       (wtimep_world_has_resyncs() ? WRAP_RESYNCS : 0U) |
                                       (features & FEATURE_HARMONIZE ? WRAP_HARMONIZE : 0U));
}

void wtimep_job_finish(void)
{
    const bool has_all_ranks = !is_measuring() || wtimep_tool->stop(wtimep_world_clock());

    atomic_store(&wtimep_wrapping, 0);
    if (has_all_ranks) {
        wtimep_world_stop();
        if (features & FEATURE_HARMONIZE)
            wtimep_harmonize_finish();
        if (is_measuring())
            wtimep_tool->finish();
    }
    wtimep_world_finish();
}

/* Warns if MPI_Init was never called. Only the process that wtime-run started can tell, and only if
 * it had no child: a script leaves MPI_Init to its children. */
__attribute__((destructor)) static void say_if_unused(void)
{
    struct rusage children = {0};
    uint64_t process = 0;

    wtimep_setting_count(wtimep_setting_getenv(PROCESS_VARIABLE), &process);
    getrusage(RUSAGE_CHILDREN, &children);
    if (!has_started && process == (uint64_t)getpid() && children.ru_maxrss == 0 &&
        wtimep_launcher_rank() == 0)
        wtimep_warn("--report, --trace and --harmonize had no effect: the program never called "
                    "MPI_Init, or has only a stub of MPI");
}

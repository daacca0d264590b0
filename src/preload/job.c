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

static bool is_measuring(void)
{
    return wtimep_tool && features & (FEATURE_REPORT | FEATURE_TRACE);
}

void wtimep_job_start(void)
{
    has_started = true;
    wtimep_world_start();
    features = wtimep_agree_on_features(asked_if_set(REPORT_VARIABLE, FEATURE_REPORT) |
                                        asked_if_set(TRACE_VARIABLE, FEATURE_TRACE) |
                                        asked_if_set(HARMONIZE_VARIABLE, FEATURE_HARMONIZE));
    if (features & FEATURE_HARMONIZE && !wtimep_harmonize_start(wtimep_world_clock()))
        features &= ~(unsigned)FEATURE_HARMONIZE;
    if (is_measuring())
        wtimep_tool->start(wtimep_world_clock(), features);
    atomic_store(&wtimep_wrapping, (is_measuring() ? WRAP_TOOL : 0U) |
                                       (wtimep_world_needs_chances() ? WRAP_RESYNCS : 0U) |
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

/* Only the process that wtime-run became can tell that MPI_Init never came, and only if it had no
 * child, as a script has, that could have called it. */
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

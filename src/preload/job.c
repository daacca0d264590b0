/* libwtime-calls is libwtime-global, and these three features over the life of the job. */
#include "private_config.h"

#include <sys/resource.h>
#include <unistd.h>

#include "base/filename.h"
#include "base/output.h"
#include "base/settings.h"
#include "loader.h"
#include "record/documents.h"
#include "requests.h"
#include "results.h"
#include "world.h"
#include "wrap/harmonize.h"
#include "wrap/timed.h"
#include "wrap/waits.h"

static unsigned features;
static bool has_started;

static unsigned asked_if_set(const char *variable, enum feature feature)
{
    return wtimep_setting_off(wtimep_setting_getenv(variable)) ? 0 : feature;
}

void wtimep_job_start(void)
{
    const struct wtime_mpi_clock *clock = wtimep_world_clock();

    has_started = true;
    features = wtimep_agree_on_features(asked_if_set(REPORT_VARIABLE, FEATURE_REPORT) |
                                        asked_if_set(TRACE_VARIABLE, FEATURE_TRACE) |
                                        asked_if_set(HARMONIZE_VARIABLE, FEATURE_HARMONIZE));
    if (!features)
        return;
    wtimep_communicators_start(wtimep_waits_flush);
    wtimep_results_start(clock, features);
    if (features & FEATURE_HARMONIZE && !wtimep_harmonize_start(clock))
        features &= ~(unsigned)FEATURE_HARMONIZE;
    /* This comes last, since its reduction lets the ranks leave MPI_Init together. */
    wtimep_waits_start(clock);
    wtimep_timed_set_features(features);
}

void wtimep_job_stop(void)
{
    wtimep_timed_set_features(0);
    wtimep_results_stop();
}

void wtimep_job_finish(void)
{
    if (!features)
        return;
    wtimep_communicators_finish(wtimep_waits_finish);
    if (features & FEATURE_HARMONIZE)
        wtimep_harmonize_finish();
    wtimep_results_write();
}

#define WRAP_ABORT(symbol)                                                                         \
    WTIME_API int symbol(mpi_handle comm, int code)                                                \
    {                                                                                              \
        wtimep_documents_abort("the program called MPI_Abort");                                    \
        return NEXT(symbol)(comm, code);                                                           \
    }

WRAP_ABORT(MPI_Abort)
WRAP_ABORT(PMPI_Abort)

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
        wtimep_warn(
            "--report, --trace and --harmonize had no effect: the program never called MPI_Init");
}

#include "private_config.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "launcher.h"
#include "settings.h"

/* The value of the first variable that is set, or "". The list ends in NULL. */
static const char *first_set(const char *const *variables)
{
    for (; *variables; variables++) {
        const char *value = getenv(*variables);

        if (value && *value)
            return value;
    }
    return "";
}

/* -1 if no launcher has given one. */
static int find_rank(void)
{
    /* The resource managers' come last: under an mpiexec in their jobs, they number its daemons. */
    static const char *const variables[] = {
        "OMPI_COMM_WORLD_RANK", "PMI_RANK",           "PMI_ID",         "PMIX_RANK",
        "MV2_COMM_WORLD_RANK",  "MPIRUN_RANK",        "MP_CHILD",       "PALS_RANKID",
        "ALPS_APP_PE",          "JSM_NAMESPACE_RANK", "FLUX_TASK_RANK", "SLURM_PROCID"};

    for (size_t i = 0; i < sizeof variables / sizeof *variables; i++) {
        uint64_t rank;

        if (wtimep_setting_count(getenv(variables[i]), &rank) && rank <= INT_MAX)
            return (int)rank;
    }
    return -1;
}

bool wtimep_has_launcher(void)
{
    return find_rank() >= 0;
}

int wtimep_launcher_rank(void)
{
    const int rank = find_rank();

    return rank < 0 ? 0 : rank;
}

static char job_id[72], host[72];
static bool is_array_task;

/* At load, since a signal handler that names a file may not read the environment. */
__attribute__((constructor(101))) static void load(void)
{
    static const char *const ids[] = {"SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID", "FLUX_JOB_ID",
                                      NULL};
    static const char *const indexes[] = {"SLURM_ARRAY_TASK_ID", "PBS_ARRAY_INDEX", "PBS_ARRAYID",
                                          NULL};

    snprintf(job_id, sizeof job_id, "%s", first_set(ids));
    /* LSF gives the index 0 to a job that is no array. */
    is_array_task = *first_set(indexes) || !wtimep_setting_off(getenv("LSB_JOBINDEX"));
#ifdef _WIN32
    /* gethostname() would need the socket library. */
    snprintf(host, sizeof host, "%s", first_set((const char *[]){"COMPUTERNAME", NULL}));
#else
    gethostname(host, sizeof host - 1);
#endif
}

const char *wtimep_launcher_job_id(void)
{
    return job_id;
}

bool wtimep_launcher_is_array_task(void)
{
    return is_array_task;
}

const char *wtimep_host_name(void)
{
    return host;
}

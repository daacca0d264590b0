/* The profiles and the traces of all ranks, each in one file of rank 0's. */
#include "private_config.h"

#include <errno.h>
#include <stdlib.h>

#include "api.h"
#include "base/filename.h"
#include "base/output.h"
#include "channel.h"
#include "format/report.h"
#include "format/timeline.h"

static int from_errno(int number)
{
    switch (number) {
    case 0:
        return MPI_SUCCESS;
    case ENOMEM:
        return MPI_ERR_NO_MEM;
    case EINVAL:
        return MPI_ERR_ARG;
    case ENOENT:
        return MPI_ERR_NO_SUCH_FILE;
    case EACCES:
    case EPERM:
        return MPI_ERR_ACCESS;
    case EROFS:
        return MPI_ERR_READ_ONLY;
    case ENOSPC:
        return MPI_ERR_NO_SPACE;
    case EISDIR:
    case ENOTDIR:
    case ENAMETOOLONG:
        return MPI_ERR_BAD_FILE;
    default:
        return MPI_ERR_IO;
    }
}

/* Only rank 0's pattern counts. Returns an errno value. */
static int expand(const wtime_mpi_clock *clock, const char *pattern, char **path)
{
    *path = clock->rank == 0 && pattern ? wtimep_filename_expand(pattern, 0) : NULL;
    return clock->rank != 0 || *path ? 0 : pattern ? ENOMEM : EINVAL;
}

struct job_report {
    struct summary summary;
    char *path;
};

static int print_report(FILE *file, void *context)
{
    const struct job_report *report = context;

    return wtimep_report_print(file, wtimep_filename_is_json(report->path), &report->summary, NULL);
}

int wtime_mpi_profile_write(wtime_mpi_clock *clock, const char *path)
{
    if (wtimep_api_unusable(clock))
        return wtimep_api_unusable(clock);

    const struct channel channel = wtimep_mpi_channel(clock);
    struct job_report report = {.path = NULL};
    int error = wtimep_summary_merge(&report.summary, &channel);

    error = error ? error : expand(clock, path, &report.path);
    if (report.path)
        error = wtimep_output_write(report.path, print_report, &report);
    wtimep_summary_free(&report.summary);
    free(report.path);
    return from_errno(wtimep_channel_announce(&channel, error));
}

static int64_t to_global(void *clock, int64_t local_ns, int64_t *bound_ns)
{
    return wtimep_mpi_map(clock, local_ns, bound_ns);
}

int wtime_mpi_trace_write(wtime_mpi_clock *clock, const char *path)
{
    if (wtimep_api_unusable(clock))
        return wtimep_api_unusable(clock);

    const struct channel channel = wtimep_mpi_channel(clock);
    const struct time_map map = {to_global, clock};
    char *expanded;
    int error = expand(clock, path, &expanded);

    error = wtimep_timeline_merge(&channel, error, expanded, &map, NULL);
    free(expanded);
    return from_errno(error);
}

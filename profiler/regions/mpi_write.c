/* The profiles and the traces of all ranks, each in one file of rank 0's. */
#include "private_config.h"

#include <errno.h>
#include <stdlib.h>

#include "mpi/api.h"
#include "mpi_channel.h"
#include "output/output.h"
#include "report.h"
#include "sync/history.h"
#include "timeline.h"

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

struct call {
    struct output output;
    struct destination destination;
};

/* Only rank 0's pattern counts. Returns an errno value. */
static int prepare(struct call *call, const wtime_mpi_clock *clock, const char *pattern)
{
    if (!call)
        return ENOMEM;
    if (clock->rank == 0 && !pattern)
        return EINVAL;
    if (clock->rank == 0)
        wtimep_filename_expand(&call->destination.name, pattern, 0);
    return 0;
}

int wtime_mpi_profile_write(wtime_mpi_clock *clock, const char *path)
{
    if (wtimep_api_unusable(clock))
        return wtimep_api_unusable(clock);

    const struct channel channel = wtimep_mpi_channel(clock);
    struct call *call = calloc(1, sizeof *call);
    struct summary summary = {.ranks = 0};
    int error = prepare(call, clock, path);

    error = error ? error : wtimep_summary_take(&summary, clock->rank);
    error = wtimep_summary_merge(&summary, &channel, error);
    if (!error && call && clock->rank == 0) {
        struct report report = {wtimep_filename_is_json(path), &summary, NULL};

        error =
            wtimep_output_write(&call->output, &call->destination, wtimep_report_print, &report);
    }
    wtimep_summary_free(&summary);
    free(call);
    return from_errno(wtimep_channel_announce(&channel, error));
}

static int64_t to_global(void *context, int64_t local_ns, int64_t *bound_ns)
{
    const wtime_mpi_clock *clock = context;
    size_t size;
    const void *block = wtimep_history_hold(clock->history, &size);
    const struct mapped_time mapped = wtimep_history_lookup(block, size, local_ns);

    wtimep_history_release(clock->history);
    *bound_ns = mapped.bound_ns;
    return mapped.global_ns - clock->origin_ns;
}

int wtime_mpi_trace_write(wtime_mpi_clock *clock, const char *path)
{
    if (wtimep_api_unusable(clock))
        return wtimep_api_unusable(clock);

    const struct channel channel = wtimep_mpi_channel(clock);
    struct timeline_lane lane = wtimep_timeline_own_lane(clock->rank, NULL);
    const struct timeline timeline = {.channel = &channel, .lanes = &lane, .lane_count = 1};
    struct call *call = calloc(1, sizeof *call);
    int error = prepare(call, clock, path);

    lane.to_global = to_global;
    lane.context = clock;
    error = wtimep_timeline_write(&timeline, error, call ? &call->output : NULL,
                                  call ? &call->destination : NULL);
    free(call);
    return from_errno(error);
}

/* The profiles and the traces of all ranks, each in one file of rank 0's. */
#include "private_config.h"

#include <errno.h>

#include "mpi/api.h"
#include "mpi_channel.h"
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

int wtime_mpi_profile_write(wtime_mpi_clock *clock, const char *path)
{
    if (wtimep_api_unusable(clock))
        return wtimep_api_unusable(clock);

    const struct channel channel = mpi_channel(clock);

    return from_errno(wtimep_write_file(path, &channel, NULL));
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

    const struct channel channel = mpi_channel(clock);
    struct timeline_track track = wtimep_timeline_own_track(clock->rank, NULL);

    track.to_global = to_global;
    track.context = clock;
    return from_errno(wtimep_write_file(path, &channel, &track));
}

/* One trace in Chrome's JSON, where a rank is a process. */
#include "private_config.h"

#include <wtime/profile.h>

#include "gather.h"
#include "report/format.h"

struct lane {
    struct spool *spool;
    wtime_span bound; /* the largest, over the events so far */
    int error;
};

static int put_event(const wtime_trace_event *event, void *context)
{
    struct lane *lane = context;
    const wtime_mpi_clock *clock = lane->spool->clock;
    const wtime_sync_model *model = &clock->model;
    const wtime_instant start = wtime_sync_to_global(model, event->start);
    const wtime_instant end = wtime_sync_to_global(model, event->end);
    const wtime_span bounds[2] = {wtime_sync_bound(model, event->start),
                                  wtime_sync_bound(model, event->end)};
    FILE *file = lane->spool->file;

    for (int i = 0; i < 2; i++)
        if (bounds[i].ns > lane->bound.ns)
            lane->bound = bounds[i];
    fputs("{\"name\":", file);
    put_json_string(file, event->name);
    fprintf(file, ",\"ph\":\"X\",\"pid\":%d,\"tid\":%" PRIu64 ",\"ts\":%s,\"dur\":%s%s},\n",
            clock->rank, event->thread + 1, format_microseconds(start.ns).text,
            format_microseconds(wtime_diff(start, end).ns).text,
            event->open ? ",\"args\":{\"open\":true}" : "");
    lane->error = wtimep_spool_drain(lane->spool);
    return lane->error;
}

static int print_lane(struct spool *spool)
{
    struct lane lane = {.spool = spool};
    const int rank = spool->clock->rank;
    const int stopped = wtime_trace_walk(put_event, &lane);
    wtime_profile_summary summary;

    wtime_profile_summarize(&summary, sizeof summary);
    fprintf(
        spool->file,
        "{\"name\":\"process_name\",\"ph\":\"M\",\"pid\":%d,\"args\":{\"name\":\"rank %d\","
        "\"bound_ns\":%" PRId64 ",\"dropped\":%" PRIu64 "}},\n"
        "{\"name\":\"process_sort_index\",\"ph\":\"M\",\"pid\":%d,\"args\":{\"sort_index\":%d}}",
        rank, rank, lane.bound.ns, summary.dropped, rank, rank);
    return first_error(lane.error, stopped ? MPI_ERR_NO_MEM : MPI_SUCCESS);
}

static int print_trace(const wtime_mpi_clock *clock, FILE *file, const char *path)
{
    int error = MPI_SUCCESS;

    (void)path;
    for (int rank = 0; rank < clock->size; rank++) {
        fputs(rank == 0 ? "{\"traceEvents\":[\n" : ",\n", file);
        error = first_error(error, wtimep_mpi_fetch(clock, rank, print_lane, file));
    }
    fputs("],\n\"displayTimeUnit\":\"ns\"}\n", file);
    return error;
}

int wtime_mpi_trace_write(wtime_mpi_clock *clock, const char *path)
{
    return wtimep_mpi_write(clock, path, print_trace, print_lane);
}

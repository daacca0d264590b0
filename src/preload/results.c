#include "private_config.h"

#include <errno.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/filename.h"
#include "base/output.h"
#include "base/settings.h"
#include "format/job.h"
#include "format/timeline.h"
#include "loader.h"
#include "mpi/channel.h"
#include "record/documents.h"
#include "record/take.h"
#include "requests.h"
#include "results.h"
#include "world.h"
#include "wrap/lanes.h"

static const struct wtime_mpi_clock *world;
static int rank;
static char host[72];

/* Where rank 0 writes the job's files; NULL for one that was not asked for. */
static char *report_path, *trace_path;
static struct document report_document, trace_document;

static int take_report(struct job_report *report, const struct channel *channel)
{
    struct record record = {0};
    int error = wtimep_record_take(&record, wtimep_lanes_save, NULL);

    error = wtimep_job_report_make(report, channel, &record, error);
    wtimep_record_free(&record);
    return error;
}

static int print_own_report(FILE *file, bool json, const char *partial, void *unused)
{
    struct job_report report = {.format = json ? FORMAT_JSON : FORMAT_TEXT, .partial = partial};
    int error = take_report(&report, &(struct channel){.size = 1});

    (void)unused;
    error = error ? error : wtimep_job_report_print(file, &report);
    wtimep_job_report_free(&report);
    return error;
}

static int64_t to_global(void *unused, int64_t local_ns, int64_t *bound_ns)
{
    (void)unused;
    return wtimep_world_map(local_ns, bound_ns);
}

static const struct time_map GLOBAL_TIME = {to_global, NULL};

static int print_own_trace(FILE *file, bool json, const char *partial, void *unused)
{
    (void)json, (void)unused;
    return wtimep_timeline_print(file, rank, &GLOBAL_TIME, partial);
}

static char *allocated(char *text)
{
    return text ? text : wtimep_out_of_memory();
}

/* A job that MPI_Comm_spawn started must not replace the files of its parent. */
static char *pattern_of(const char *variable)
{
    char *pattern = allocated(wtimep_setting_path(wtimep_setting_getenv(variable)));
    char tag[sizeof host + sizeof ".spawned--%p"];
    mpi_slot parent;

    if (wtimep_mpi.Comm_get_parent(&parent) != 0 || mpi_load(&parent) == wtimep_mpi.comm_null ||
        wtimep_file_is_stream(pattern))
        return pattern;
    snprintf(tag, sizeof tag, ".spawned-%s-%%p", host);

    char *tagged = allocated(wtimep_filename_tagged(pattern, tag));

    free(pattern);
    return tagged;
}

/* Returns the full name of the job's file, since the program may yet change its folder. */
static char *add_document(struct document *document, const char *variable)
{
    document->pattern = pattern_of(variable);
    document->partial_at_exit = "the program did not finish MPI_Finalize";
    wtimep_documents_add(document);

    char *path = allocated(wtimep_filename_expand(document->pattern, 0));
    char *folder =
        wtimep_filename_is_absolute(path) || wtimep_file_is_stream(path) ? NULL : getcwd(NULL, 0);

    if (folder) {
        char *relative = path;

        path = allocated(wtimep_filename_join(folder, strlen(folder), "/", relative));
        free(relative);
        free(folder);
    }
    return path;
}

void wtimep_results_start(const struct wtime_mpi_clock *clock, unsigned features)
{
    world = clock;
    rank = clock->rank;
    gethostname(host, sizeof host - 1);
    wtimep_record_describe(rank, clock->size);
    wtimep_documents_set_rank(rank);
    report_document = (struct document){.setting = "--report", .print = print_own_report};
    trace_document =
        (struct document){.setting = "--trace", .is_trace = true, .print = print_own_trace};
    if (features & FEATURE_REPORT)
        report_path = add_document(&report_document, REPORT_VARIABLE);
    if (features & FEATURE_TRACE)
        trace_path = add_document(&trace_document, TRACE_VARIABLE);
}

void wtimep_results_stop(void)
{
    /* This also frees the memory that was reserved for the end, which our reductions may need. */
    wtimep_documents_stop_copies();
}

/* Returns whether the report is out. One that cannot go to its file goes to stderr. */
static bool write_report(const struct channel *channel)
{
    struct job_report report = {.format = wtimep_report_format_of(report_path)};
    int error = take_report(&report, channel);

    if (rank == 0 && error) {
        wtimep_warn("cannot merge the ranks' reports, so each writes its own: %s", strerror(error));
    } else if (rank == 0 &&
               (error = wtimep_output_write(report_path, wtimep_job_report_print, &report))) {
        wtimep_warn("cannot write %s (--report): %s; the report follows", report_path,
                    strerror(error));
        error = wtimep_output_write("-", wtimep_job_report_print, &report);
    }
    wtimep_job_report_free(&report);
    return wtimep_channel_announce(channel, error) == 0;
}

/* Returns false if the ranks may do better each on its own. */
static bool write_trace(const struct channel *channel)
{
    uint64_t dropped = 0;
    const int error = wtimep_timeline_merge(channel, 0, trace_path, &GLOBAL_TIME, &dropped);

    if (rank == 0 && error)
        wtimep_warn("cannot write %s (--trace): %s", trace_path, strerror(error));
    else if (rank == 0 && dropped)
        wtimep_warn("the trace was full and lacks %" PRIu64 " calls; see WTIME_TRACE_LIMIT",
                    dropped);
    return error != ENOMEM && error != EIO;
}

void wtimep_results_write(void)
{
    const struct channel channel = wtimep_mpi_channel(world);

    if (report_path && write_report(&channel))
        wtimep_documents_withdraw(false);
    if (trace_path && write_trace(&channel))
        wtimep_documents_withdraw(true);
}

void wtimep_results_abandon(const char *reason)
{
    wtimep_documents_abort(reason);
}

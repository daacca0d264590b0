#include "private_config.h"

#include <errno.h>
#include <stdlib.h>

#include "analysis/analyse.h"
#include "base/warn.h"
#include "findings.h"
#include "job.h"
#include "record/calls.h"
#include "record/load.h"
#include "regions/report.h"
#include "regions/timeline.h"
#include "sync/history.h"

struct job {
    const struct channel *channel;
    const struct record *records;
    size_t count;
    struct findings findings;
    struct summary regions;
    enum report_format format;
    struct output *output;
};

struct rank_regions {
    struct summary summary;
    int rank;
};

static int add_calls(const char *name, const struct tally *calls, void *context)
{
    struct rank_regions *regions = context;

    return wtimep_summary_add_calls(&regions->summary, regions->rank, name, calls);
}

/* The calls from before a rank's first region are not in its profile. */
static int add_regions(struct summary *sum, const struct record *record)
{
    const struct block *block = record_find(record, BLOCK_REGIONS);
    struct rank_regions own = {.rank = record->process->rank};
    int error = 0;

    if (record->is_live)
        error = wtimep_summary_add(&own.summary, NULL, own.rank);
    else if (block)
        error = wtimep_summary_absorb(&own.summary, block->bytes, block->size);
    own.summary.totals.ranks = 1;
    error = error ? error : wtimep_calls_walk_outside(record, add_calls, &own);
    error = error ? error : wtimep_summary_add(sum, &own.summary, own.rank);
    wtimep_summary_free(&own.summary);
    return error;
}

static int is_programs_own(const char *name, const struct region_sum *region, void *unused)
{
    (void)name, (void)unused;
    return !region->is_wrapped;
}

static int print_findings(struct printer *printer, const struct job *job)
{
    char *text = NULL;
    size_t size = 0;
    FILE *file = open_memstream(&text, &size);

    if (!file)
        return ENOMEM;
    wtimep_findings_print(file, job->format, &job->findings);

    const bool has_failed = ferror(file);
    const int error = fclose(file) != 0 || has_failed ? ENOMEM : 0;

    if (!error)
        wtimep_print_bytes(printer, text, size);
    free(text);
    return error;
}

static int print_report(struct printer *printer, void *context)
{
    const struct job *job = context;
    const bool is_json = job->format == FORMAT_JSON;

    if (job->format == FORMAT_HTML)
        return print_findings(printer, job);
    wtimep_report_print_start(printer, is_json, job->findings.partial);

    const int error = print_findings(printer, job);

    /* As text, a tree of nothing but MPI calls would only repeat the findings. */
    if (is_json || wtimep_summary_walk(&job->regions, 0, is_programs_own, NULL)) {
        wtimep_print(printer, "%s", is_json ? "" : "\n");
        wtimep_report_print_rest(printer, is_json, &job->regions);
    }
    return error;
}

static int merge_regions(struct job *job)
{
    int error = 0;

    for (size_t i = 0; !error && i < job->count; i++)
        error = add_regions(&job->regions, &job->records[i]);
    error = wtimep_summary_merge(&job->regions, job->channel, error);
    /* "ranks" is the size of the job, even if records are missing. */
    if (!error && job->channel->rank == 0) {
        struct summary_totals *totals = &job->regions.totals;
        const int ranks = job->records->process->ranks;

        totals->overhead_ns =
            wtime_span_scale((wtime_span){totals->overhead_ns / totals->ranks}, ranks).ns;
        totals->ranks = ranks;
    }
    return error;
}

/* Nobody can read a page on stderr, so the text takes the place of one that cannot be written. */
static int write_report(struct job *job, struct destination *file)
{
    job->format = wtimep_report_format_of(file->name.text);
    if (job->format != FORMAT_HTML)
        return wtimep_output_write_report(job->output, file, print_report, job);

    const int error = wtimep_output_write(job->output, file, print_report, job);
    struct destination other = {.name = {"-"}, .setting = "stderr"};

    if (error) {
        wtimep_output_warn(file, error, "; here is the report");
        job->format = FORMAT_TEXT;
        wtimep_output_write_report(job->output, &other, print_report, job);
    }
    return error;
}

static int write_reports(struct job *job, struct job_files *files)
{
    int error = 0;

    for (struct destination *file = files->all; file < &files->all[TRACE_FILE]; file++) {
        if (job->channel->rank || !is_wanted(file))
            continue;

        const int failure = write_report(job, file);

        error = error ? error : failure;
    }
    return wtimep_channel_announce(job->channel, error);
}

struct track_source {
    const struct record *record;
    const struct block *clock; /* NULL if the sync failed */
    bool has_warned;
};

/* The trace is on the clock of MPI_Wtime. */
static int64_t to_global(void *context, int64_t local_ns, int64_t *bound_ns)
{
    const struct track_source *source = context;
    const struct mapped_time time =
        source->clock ? wtimep_history_lookup(source->clock->bytes, source->clock->size, local_ns)
                      : (struct mapped_time){.global_ns = local_ns, .bound_ns = INT64_MAX};

    *bound_ns = time.bound_ns;
    return saturated_sum(time.global_ns, -source->record->process->origin_ns);
}

/* A call joins the trace only when it has ended. */
static int walk_open_calls(const struct record *record, event_visitor *visit, void *context)
{
    const int64_t saved_ns = record->process->saved_ns;
    struct lane_blocks lane;
    int result = 0;

    for (size_t cursor = 0; !result && wtimep_calls_next_lane(record, &cursor, &lane);) {
        const struct record_lane *call = lane.header;
        const struct walked_event walked = {
            .event = {call->function, (uint32_t)call->thread, {call->entry_ns}, {saved_ns}, true}};

        if (lane_is_in_call(call) && call->entry_ns <= saved_ns)
            result = visit(&walked.event, context);
    }
    return result;
}

/* One rank's events are in memory at a time. A rank whose events are unsound is only named. */
static int walk_saved_events(void *context, event_visitor *visit, void *visit_context)
{
    struct track_source *source = context;
    const struct record *record = source->record;
    struct record loaded = {0};
    const char *problem = record->path && record_find(record, BLOCK_EVENTS)
                              ? wtimep_record_load(&loaded, record->path, true)
                              : NULL;
    const int error =
        wtimep_record_walk_events(record->path ? &loaded : record, visit, visit_context);

    wtimep_record_free(&loaded);
    if ((problem || error == EINVAL) && !source->has_warned) {
        wtimep_warn("the trace lacks events of rank %d, since %s", record->process->rank,
                    problem ? problem : "they are damaged");
        source->has_warned = true;
    }
    return error && error != EINVAL ? error : walk_open_calls(record, visit, visit_context);
}

static struct timeline_track track_of(struct track_source *source, const struct record *record)
{
    const struct record_process *process = record->process;
    const struct block *regions = record_find(record, BLOCK_REGIONS);
    struct timeline_track track = {
        .rank = process->rank,
        .partial = *process->partial ? process->partial : NULL,
        .dropped = regions ? ((const struct summary_totals *)regions->bytes)->dropped : 0,
        .last_ns = process->saved_ns,
        .walk = walk_saved_events};

    if (record->is_live)
        track = wtimep_timeline_own_track(process->rank, NULL);
    *source = (struct track_source){.record = record, .clock = record_find(record, BLOCK_CLOCK)};
    track.context = source;
    track.to_global = to_global;
    return track;
}

static int write_trace(struct job *job, struct destination *destination)
{
    struct timeline_track *tracks = calloc(job->count, sizeof *tracks);
    struct track_source *sources = calloc(job->count, sizeof *sources);
    const struct timeline timeline = {.channel = job->channel,
                                      .tracks = tracks,
                                      .track_count = job->count,
                                      .partial = job->findings.partial,
                                      .marks = job->findings.marks,
                                      .mark_count = job->findings.mark_count,
                                      .marks_origin_ns = job->records->process->origin_ns};

    for (size_t i = 0; tracks && sources && i < job->count; i++)
        tracks[i] = track_of(&sources[i], &job->records[i]);

    const int error =
        wtimep_timeline_write(&timeline, tracks && sources ? 0 : ENOMEM, job->output, destination);

    free(tracks);
    free(sources);
    return error;
}

static int write_files(struct job *job, struct job_files *files, void (*after_report)(void))
{
    struct destination *trace = &files->all[TRACE_FILE];
    int error =
        wtimep_analyse(job->channel, job->records, job->count, is_wanted(trace), &job->findings);

    if (!error && wants_report(files))
        error = merge_regions(job);
    if (!error && wants_report(files))
        wtimep_name_sites(&job->findings);
    if (error)
        return error;
    error = write_reports(job, files);
    if (!error && after_report)
        after_report();

    const int trace_error = is_wanted(trace) ? write_trace(job, trace) : 0;

    return error ? error : trace_error;
}

int wtimep_job_write(struct job_files *files, const struct channel *channel,
                     const struct record *records, size_t count, int error,
                     void (*after_report)(void))
{
    struct job job = {channel, records, count, .output = calloc(1, sizeof(struct output))};

    error = wtimep_channel_reduce(channel, error || job.output ? error : ENOMEM, NULL, NULL, NULL);
    error = error ? error : write_files(&job, files, after_report);
    wtimep_arena_free(job.findings.arena);
    wtimep_summary_free(&job.regions);
    free(job.output);
    return error;
}

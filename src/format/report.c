#include "private_config.h"

#include <inttypes.h>

#include "base/decimal.h"
#include "base/output.h"
#include "escape.h"
#include "report.h"

struct writer {
    FILE *file;
    bool is_job;
    int depth; /* of the last region */
    int64_t calls;
};

/* Long times lose decimals rather than bend the tree. */
static void put_seconds(FILE *file, int width, int64_t ns)
{
    fprintf(file, " %*.*s", width, width, wtimep_decimal_seconds((wtime_span){ns}).text);
}

static int put_row(const char *name, const struct region_sum *region, void *context)
{
    enum { NARROW = 13, WIDE = 15 };
    struct writer *writer = context;
    const struct tally *calls = &region->calls;
    FILE *file = writer->file;

    fprintf(file, "%10" PRId64, calls->count);
    put_seconds(file, writer->is_job ? WIDE : NARROW, calls->total_ns);
    put_seconds(file, writer->is_job ? WIDE : NARROW, region->self_ns);
    if (writer->is_job) {
        fprintf(file, " %6" PRId64, region->ranks);
        put_seconds(file, NARROW, region->rank_min_ns);
        fprintf(file, " %6" PRId64, region->min_rank);
        put_seconds(file, NARROW, calls->total_ns / region->ranks);
        put_seconds(file, NARROW, region->rank_max_ns);
        fprintf(file, " %6" PRId64, region->max_rank);
    } else {
        put_seconds(file, NARROW, calls->min_ns);
        put_seconds(file, NARROW, calls->total_ns / calls->count);
        put_seconds(file, NARROW, calls->max_ns);
    }
    fprintf(file, "  %*s", 2 * (int)region->depth, "");
    wtimep_put_text(file, name);
    if (calls->open)
        fprintf(file, " (%" PRId64 " still open)", calls->open);
    putc('\n', file);
    writer->calls += calls->count;
    return wtimep_output_error(file);
}

static void put_loss(FILE *file, uint64_t count, const char *what)
{
    if (count)
        fprintf(file, "%s: %" PRIu64 "\n", what, count);
}

static void put_table(FILE *file, const struct summary *job)
{
    struct writer writer = {.file = file, .is_job = job != NULL};

    if (job)
        fprintf(file, "%10s %15s %15s %6s %13s %6s %13s %13s %6s  region\n", "count", "total s",
                "self s", "ranks", "rank min s", "at", "rank mean s", "rank max s", "at");
    else
        fprintf(file, "%10s %13s %13s %13s %13s %13s  region\n", "count", "total s", "self s",
                "min s", "mean s", "max s");
    wtimep_summary_walk(job, put_row, &writer);

    const wtime_profile_summary totals = wtimep_summary_totals(job);

    if (job)
        fprintf(file, "ranks: %" PRId64 "\n", job->ranks);
    fprintf(file,
            "threads: %" PRIu64 "\ntimer overhead: %" PRId64 " ns a call, about %s s in all\n",
            totals.threads, totals.overhead.ns,
            wtimep_decimal_seconds(wtime_span_scale(totals.overhead, (double)writer.calls)).text);
    put_loss(file, totals.unbalanced, "unbalanced begins and ends");
    put_loss(file, job ? totals.too_deep + totals.no_room : 0, "calls not timed");
    put_loss(file, totals.too_deep, "calls not timed, nested too deep");
    put_loss(file, totals.no_room, "calls not timed, no room for their call path");
    put_loss(file, totals.dropped, "calls not traced, the trace was full");
}

/* Ends the last region and its ancestors, up to those at `depth`. */
static void close_objects(struct writer *writer, int depth)
{
    for (; writer->depth >= depth; writer->depth--)
        fputs("]}", writer->file);
}

static int put_object(const char *name, const struct region_sum *region, void *context)
{
    struct writer *writer = context;
    const struct tally *calls = &region->calls;
    const int depth = (int)region->depth;
    const char *comma = depth <= writer->depth ? "," : "";
    FILE *file = writer->file;

    close_objects(writer, depth);
    writer->depth = depth;
    fprintf(file, "%s\n%*s{\"name\":", comma, depth + 1, "");
    wtimep_put_json_string(file, name);
    fprintf(file,
            ",\"count\":%" PRId64 ",\"open\":%" PRId64 ",\"total_ns\":%" PRId64
            ",\"self_ns\":%" PRId64 ",\"min_ns\":%" PRId64 ",\"mean_ns\":%" PRId64
            ",\"max_ns\":%" PRId64,
            calls->count, calls->open, calls->total_ns, region->self_ns, calls->min_ns,
            calls->total_ns / calls->count, calls->max_ns);
    if (writer->is_job)
        fprintf(file,
                ",\"ranks\":%" PRId64 ",\"rank_total\":{\"min_ns\":%" PRId64 ",\"mean_ns\":%" PRId64
                ",\"max_ns\":%" PRId64 ",\"min_rank\":%" PRId64 ",\"max_rank\":%" PRId64 "}",
                region->ranks, region->rank_min_ns, calls->total_ns / region->ranks,
                region->rank_max_ns, region->min_rank, region->max_rank);
    fputs(",\"children\":[", file);
    return wtimep_output_error(file);
}

void wtimep_report_print_totals(FILE *file, const wtime_profile_summary *totals)
{
    fprintf(file,
            "\"threads\":%" PRIu64 ",\"overhead_ns\":%" PRId64 ",\"unbalanced\":%" PRIu64
            ",\"too_deep\":%" PRIu64 ",\"no_room\":%" PRIu64 ",\"dropped\":%" PRIu64,
            totals->threads, totals->overhead.ns, totals->unbalanced, totals->too_deep,
            totals->no_room, totals->dropped);
}

static void put_fields(FILE *file, const struct summary *job)
{
    struct writer writer = {.file = file, .is_job = job != NULL, .depth = -1};

    fputs("\"regions\":[", file);
    wtimep_summary_walk(job, put_object, &writer);
    close_objects(&writer, 0);
    fputs("],\n", file);
    if (job)
        fprintf(file, "\"ranks\":%" PRId64 ",", job->ranks);

    const wtime_profile_summary totals = wtimep_summary_totals(job);

    wtimep_report_print_totals(file, &totals);
    fputs("}\n", file);
}

void wtimep_report_print_start(FILE *file, bool json, const char *partial)
{
    if (json)
        putc('{', file);
    if (partial && json) {
        fputs("\"partial\":true,\"partial_reason\":", file);
        wtimep_put_json_string(file, partial);
        fputs(",\n", file);
    } else if (partial) {
        fprintf(file, "partial report: %s\n", partial);
    }
}

void wtimep_report_print_rest(FILE *file, bool json, const struct summary *job)
{
    (json ? put_fields : put_table)(file, job);
}

int wtimep_report_print(FILE *file, bool json, const struct summary *job, const char *partial)
{
    wtimep_report_print_start(file, json, partial);
    wtimep_report_print_rest(file, json, job);
    fflush(file);
    return wtimep_output_error(file);
}

#include "private_config.h"

#include <inttypes.h>

#include "base/decimal.h"
#include "report.h"

struct writer {
    struct printer *printer;
    bool is_job;
    int depth; /* of the last region */
    double calls;
};

/* Long times lose decimals rather than bend the tree. */
static void put_seconds(struct printer *printer, int width, int64_t ns)
{
    wtimep_print(printer, " %*.*s", width, width, wtimep_decimal_seconds((wtime_span){ns}).text);
}

static int put_row(const char *name, const struct region_sum *region, void *context)
{
    enum { NARROW = 13, WIDE = 15 };
    struct writer *writer = context;
    const struct tally *calls = &region->calls;
    struct printer *printer = writer->printer;

    wtimep_print(printer, "%10" PRId64, calls->count);
    put_seconds(printer, writer->is_job ? WIDE : NARROW, calls->total_ns);
    put_seconds(printer, writer->is_job ? WIDE : NARROW, region->self_ns);
    if (writer->is_job) {
        wtimep_print(printer, " %6" PRId64, region->ranks);
        put_seconds(printer, NARROW, region->rank_min_ns);
        wtimep_print(printer, " %6" PRId64, region->min_rank);
        put_seconds(printer, NARROW, calls->total_ns / region->ranks);
        put_seconds(printer, NARROW, region->rank_max_ns);
        wtimep_print(printer, " %6" PRId64, region->max_rank);
    } else {
        put_seconds(printer, NARROW, calls->min_ns);
        put_seconds(printer, NARROW, calls->total_ns / calls->count);
        put_seconds(printer, NARROW, calls->max_ns);
    }
    wtimep_print(printer, "  %*s", 2 * (int)region->depth, "");
    wtimep_print_escaped(printer, name, ESCAPE_TEXT);
    if (calls->open)
        wtimep_print(printer, " (%" PRId64 " still open)", calls->open);
    wtimep_print(printer, "\n");
    writer->calls += (double)calls->count;
    return printer->error;
}

static void put_loss(struct printer *printer, int64_t count, const char *what)
{
    if (count)
        wtimep_print(printer, "%s: %" PRId64 "\n", what, count);
}

static void put_table(struct printer *printer, const struct summary *job)
{
    struct writer writer = {.printer = printer, .is_job = job != NULL};

    if (job)
        wtimep_print(printer, "%10s %15s %15s %6s %13s %6s %13s %13s %6s  region\n", "count",
                     "total s", "self s", "ranks", "rank min s", "at", "rank mean s", "rank max s",
                     "at");
    else
        wtimep_print(printer, "%10s %13s %13s %13s %13s %13s  region\n", "count", "total s",
                     "self s", "min s", "mean s", "max s");
    wtimep_summary_walk(job, 0, put_row, &writer);

    const struct summary_totals totals = wtimep_summary_totals(job);
    const wtime_span overhead = {totals.overhead_ns / totals.ranks};

    if (job)
        wtimep_print(printer, "ranks: %" PRId64 "\n", job->totals.ranks);
    wtimep_print(printer,
                 "threads: %" PRId64 "\ntimer overhead: %" PRId64 " ns a call, about %s s in all\n",
                 totals.threads, overhead.ns,
                 wtimep_decimal_seconds(wtime_span_scale(overhead, writer.calls)).text);
    put_loss(printer, totals.unbalanced, "unbalanced begins and ends");
    put_loss(printer, job ? saturated_sum(totals.too_deep, totals.no_room) : 0, "calls not timed");
    put_loss(printer, totals.too_deep, "calls not timed, nested too deep");
    put_loss(printer, totals.no_room, "calls not timed, no room for their call path");
    put_loss(printer, totals.dropped, "calls not traced, the trace was full");
}

/* Ends the last region and its ancestors, up to those at `depth`. */
static void close_objects(struct writer *writer, int depth)
{
    for (; writer->depth >= depth; writer->depth--)
        wtimep_print(writer->printer, "]}");
}

static int put_object(const char *name, const struct region_sum *region, void *context)
{
    struct writer *writer = context;
    const struct tally *calls = &region->calls;
    const int depth = (int)region->depth;
    const char *comma = depth <= writer->depth ? "," : "";
    struct printer *printer = writer->printer;

    close_objects(writer, depth);
    writer->depth = depth;
    wtimep_print(printer, "%s\n%*s{\"name\":\"", comma, depth + 1, "");
    wtimep_print_escaped(printer, name, ESCAPE_JSON);
    wtimep_print(printer,
                 "\",\"count\":%" PRId64 ",\"open\":%" PRId64 ",\"total_ns\":%" PRId64
                 ",\"self_ns\":%" PRId64 ",\"min_ns\":%" PRId64 ",\"mean_ns\":%" PRId64
                 ",\"max_ns\":%" PRId64,
                 calls->count, calls->open, calls->total_ns, region->self_ns, calls->min_ns,
                 calls->total_ns / calls->count, calls->max_ns);
    if (writer->is_job)
        wtimep_print(printer,
                     ",\"ranks\":%" PRId64 ",\"rank_total\":{\"min_ns\":%" PRId64
                     ",\"mean_ns\":%" PRId64 ",\"max_ns\":%" PRId64 ",\"min_rank\":%" PRId64
                     ",\"max_rank\":%" PRId64 "}",
                     region->ranks, region->rank_min_ns, calls->total_ns / region->ranks,
                     region->rank_max_ns, region->min_rank, region->max_rank);
    wtimep_print(printer, ",\"children\":[");
    return printer->error;
}

void wtimep_report_print_totals(struct printer *printer, const struct summary *job)
{
    const struct summary_totals totals = wtimep_summary_totals(job);

    wtimep_print(printer,
                 "\"threads\":%" PRId64 ",\"overhead_ns\":%" PRId64 ",\"unbalanced\":%" PRId64
                 ",\"too_deep\":%" PRId64 ",\"no_room\":%" PRId64 ",\"dropped\":%" PRId64,
                 totals.threads, totals.overhead_ns / totals.ranks, totals.unbalanced,
                 totals.too_deep, totals.no_room, totals.dropped);
}

static void put_fields(struct printer *printer, const struct summary *job)
{
    struct writer writer = {.printer = printer, .is_job = job != NULL, .depth = -1};

    wtimep_print(printer, "\"regions\":[");
    wtimep_summary_walk(job, 0, put_object, &writer);
    close_objects(&writer, 0);
    wtimep_print(printer, "],\n");
    if (job)
        wtimep_print(printer, "\"ranks\":%" PRId64 ",", job->totals.ranks);
    wtimep_report_print_totals(printer, job);
    wtimep_print(printer, "}\n");
}

void wtimep_report_print_start(struct printer *printer, bool is_json, const char *partial)
{
    if (is_json)
        wtimep_print(printer, "{");
    if (!partial)
        return;
    wtimep_print(printer, is_json ? "\"partial\":true,\"partial_reason\":\"" : "partial report: ");
    wtimep_print_escaped(printer, partial, is_json ? ESCAPE_JSON : ESCAPE_TEXT);
    wtimep_print(printer, is_json ? "\",\n" : "\n");
}

void wtimep_report_print_rest(struct printer *printer, bool is_json, const struct summary *job)
{
    (is_json ? put_fields : put_table)(printer, job);
}

int wtimep_report_print(struct printer *printer, void *context)
{
    const struct report *report = context;

    wtimep_report_print_start(printer, report->is_json, report->partial);
    wtimep_report_print_rest(printer, report->is_json, report->job);
    return printer->error;
}

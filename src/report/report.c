/* The report as text or JSON, and the trace as Chrome's JSON. Uses the public walks only. */
#include "private_config.h"

#include "format.h"
#include "output.h"
#include "report.h"

struct writer {
    FILE *file;
    int depth;   /* of the last region */
    int process; /* the trace's lane */
    uint64_t calls;
};

static int stream_error(FILE *file)
{
    return !ferror(file) ? 0 : errno ? errno : EIO;
}

/* From 1000 s on, times lose decimals rather than bend the tree. */
static int put_row(const wtime_region_stats *region, void *context)
{
    struct writer *writer = context;

    fprintf(writer->file, "%10" PRIu64 " %13.13s %13.13s %13.13s %13.13s %13.13s  %*s",
            region->count, format_seconds(region->total).text, format_seconds(region->self).text,
            format_seconds(region->min).text, format_seconds(region->mean).text,
            format_seconds(region->max).text, 2 * region->depth, "");
    put_text(writer->file, region->name);
    if (region->open)
        fprintf(writer->file, " (%" PRIu64 " still open)", region->open);
    putc('\n', writer->file);
    writer->calls += region->count;
    return stream_error(writer->file);
}

static void put_loss(FILE *file, uint64_t count, const char *what)
{
    if (count)
        fprintf(file, "%s: %" PRIu64 "\n", what, count);
}

int wtime_profile_print(FILE *stream)
{
    struct writer writer = {.file = stream};
    wtime_profile_summary summary;

    fprintf(stream, "%10s %13s %13s %13s %13s %13s  %s\n", "count", "total s", "self s", "min s",
            "mean s", "max s", "region");

    const int error = wtime_profile_walk(put_row, &writer);

    wtime_profile_summarize(&summary, sizeof summary);
    fprintf(stream,
            "threads: %" PRIu64 "\ntimer overhead: %" PRId64 " ns a call, about %s s in all\n",
            summary.threads, summary.overhead.ns,
            format_seconds(wtime_span_scale(summary.overhead, (double)writer.calls)).text);
    put_loss(stream, summary.unbalanced, "unbalanced begins and ends");
    put_loss(stream, summary.too_deep, "calls not timed, nested too deep");
    put_loss(stream, summary.no_room, "calls not timed, no room for their call path");
    put_loss(stream, summary.dropped, "calls not traced, the trace was full");
    fflush(stream);
    return error ? error : stream_error(stream);
}

/* Ends the last region and its ancestors, up to those at `depth`. */
static void close_regions(struct writer *writer, int depth)
{
    for (; writer->depth >= depth; writer->depth--)
        fputs("]}", writer->file);
}

static int put_region(const wtime_region_stats *region, void *context)
{
    struct writer *writer = context;
    const char *comma = region->depth <= writer->depth ? "," : "";

    close_regions(writer, region->depth);
    writer->depth = region->depth;
    fprintf(writer->file, "%s\n%*s{\"name\":", comma, region->depth + 1, "");
    put_json_string(writer->file, region->name);
    fprintf(writer->file,
            ",\"count\":%" PRIu64 ",\"open\":%" PRIu64 ",\"total_ns\":%" PRId64
            ",\"self_ns\":%" PRId64 ",\"min_ns\":%" PRId64 ",\"mean_ns\":%" PRId64
            ",\"max_ns\":%" PRId64 ",\"children\":[",
            region->count, region->open, region->total.ns, region->self.ns, region->min.ns,
            region->mean.ns, region->max.ns);
    return stream_error(writer->file);
}

static void put_summary(FILE *file)
{
    wtime_profile_summary summary;

    wtime_profile_summarize(&summary, sizeof summary);
    fprintf(file,
            "\"threads\":%" PRIu64 ",\"overhead_ns\":%" PRId64 ",\"unbalanced\":%" PRIu64
            ",\"too_deep\":%" PRIu64 ",\"no_room\":%" PRIu64 ",\"dropped\":%" PRIu64,
            summary.threads, summary.overhead.ns, summary.unbalanced, summary.too_deep,
            summary.no_room, summary.dropped);
}

static int print_json(FILE *file)
{
    struct writer writer = {.file = file, .depth = -1};

    fputs("{\"regions\":[", file);

    const int error = wtime_profile_walk(put_region, &writer);

    close_regions(&writer, 0);
    fputs("],\n", file);
    put_summary(file);
    fputs("}\n", file);
    return error;
}

static int put_event(const wtime_trace_event *event, void *context)
{
    const struct writer *writer = context;

    fputs(",\n{\"name\":", writer->file);
    put_json_string(writer->file, event->name);
    fprintf(writer->file, ",\"ph\":\"X\",\"pid\":%d,\"tid\":%" PRIu64 ",\"ts\":%s,\"dur\":%s%s}",
            writer->process, event->thread + 1, format_microseconds(event->start.ns).text,
            format_microseconds(wtime_diff(event->start, event->end).ns).text,
            event->open ? ",\"args\":{\"open\":true}" : "");
    return stream_error(writer->file);
}

static int print_trace(FILE *file)
{
    struct writer writer = {.file = file, .process = (int)getpid()};

    fprintf(file,
            "{\"traceEvents\":[\n{\"name\":\"process_name\",\"ph\":\"M\",\"pid\":%d,"
            "\"args\":{\"name\":\"rank %d\"}}",
            writer.process, launcher_rank());

    const int error = wtime_trace_walk(put_event, &writer);

    fputs("],\n\"displayTimeUnit\":\"ns\",\"otherData\":{", file);
    put_summary(file);
    fputs("}}\n", file);
    return error;
}

int wtimep_report_write(const char *path, enum document document)
{
    int (*const print)(FILE *) = document == TRACE        ? print_trace
                                 : filename_is_json(path) ? print_json
                                                          : wtime_profile_print;
    struct output output;
    const int error = output_open(&output, path);

    return error ? error : output_close(&output, print(output.file));
}

static int expand_and_write(const char *pattern, enum document document)
{
    if (!pattern)
        return EINVAL;

    char *path = filename_expand(pattern, launcher_rank());
    const int error = path ? wtimep_report_write(path, document) : ENOMEM;

    free(path);
    return error;
}

int wtime_profile_write(const char *path)
{
    return expand_and_write(path, REPORT);
}

int wtime_trace_write(const char *path)
{
    return expand_and_write(path, TRACE);
}

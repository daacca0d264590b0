/* The text of a trace. */
#include "private_config.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "base/decimal.h"
#include "base/numbers.h"
#include "report.h"
#include "timeline.h"
#include "tree.h"

struct track_writer {
    const struct timeline_track *track;
    struct printer *printer;
    int process;
    int64_t origin_ns, first_ns;
    int64_t bound_ns;  /* the largest, over the stamps so far */
    uint64_t thread;   /* of the last event */
    char ids[80];      /* the text between that event's name and its stamp */
    size_t ids_length; /* 0 before the first event */
};

#define PUT(at, literal) ((char *)memcpy(at, literal, sizeof(literal) - 1) + sizeof(literal) - 1)

struct timeline_track wtimep_timeline_own_track(int rank, const char *partial)
{
    return (struct timeline_track){.rank = rank,
                                   .partial = partial,
                                   .dropped = wtimep_summary_totals(NULL).dropped,
                                   .last_ns = wtime_now().ns};
}

static int walk(const struct timeline_track *track, event_visitor *visit, void *context)
{
    return track->walk ? track->walk(track->context, visit, context)
                       : wtime_trace_walk(visit, context);
}

/* Raises `*worst_bound_ns` to this stamp's bound. */
static int64_t global_ns(const struct timeline_track *track, int64_t local_ns,
                         int64_t *worst_bound_ns)
{
    int64_t bound_ns = 0;
    const int64_t ns =
        track->to_global ? track->to_global(track->context, local_ns, &bound_ns) : local_ns;

    *worst_bound_ns = max64(*worst_bound_ns, bound_ns);
    return ns;
}

/* It saturates, since the stamps may come from a file. */
static int64_t difference(int64_t ns, int64_t earlier_ns)
{
    return wtime_span_sub((wtime_span){ns}, (wtime_span){earlier_ns}).ns;
}

static struct decimal microseconds(int64_t ns)
{
    struct decimal decimal;

    *wtimep_decimal_put(decimal.text, ns, 3) = '\0';
    return decimal;
}

static int put_event(const wtime_trace_event *event, void *context)
{
    struct track_writer *writer = context;
    struct printer *printer = writer->printer;
    const int64_t start_ns = global_ns(writer->track, event->start.ns, &writer->bound_ns);
    const int64_t end_ns = global_ns(writer->track, event->end.ns, &writer->bound_ns);
    const uint32_t polls = ((const struct walked_event *)event)->polls;

    if (!writer->ids_length || event->thread != writer->thread) {
        writer->thread = event->thread;
        writer->ids_length =
            wtimep_format(writer->ids, sizeof writer->ids,
                          "\",\"ph\":\"X\",\"pid\":%d,\"tid\":%" PRIu64 ",\"ts\":", writer->process,
                          event->thread + 1);
    }
    writer->first_ns = min64(writer->first_ns, start_ns);
    printer->end = PUT(printer_room(printer), ",\n{\"name\":\"");
    wtimep_print_escaped(printer, event->name, ESCAPE_JSON);

    /* A fixed size is quicker to copy. */
    char *at = (char *)memcpy(printer_room(printer), writer->ids, sizeof writer->ids);

    at = wtimep_decimal_put(at + writer->ids_length, difference(start_ns, writer->origin_ns), 3);
    at = wtimep_decimal_put(PUT(at, ",\"dur\":"), difference(end_ns, start_ns), 3);
    if (polls)
        at = PUT(wtimep_decimal_put(PUT(at, ",\"args\":{\"polls\":"), polls, 0), "}");
    else if (event->open)
        at = PUT(at, ",\"args\":{\"open\":true}");
    printer->end = PUT(at, "}");
    return printer->error;
}

static void put_note(const struct track_writer *writer)
{
    const struct timeline_track *track = writer->track;
    struct printer *printer = writer->printer;

    if (track->to_global)
        wtimep_print(printer, "wtime: clock bound %" PRId64 " ns", writer->bound_ns);
    else
        wtimep_print(printer, "wtime: this node's clock");
    wtimep_print(printer, "; %" PRId64 " events dropped%s", track->dropped,
                 track->partial ? "; partial: " : "");
    wtimep_print_escaped(printer, track->partial ? track->partial : "", ESCAPE_JSON);
}

/* Perfetto shows nothing of a process's name event but the name. So what the reader must know is
 * also the process's label, and the name of a marker at the start of its track. */
static void put_description(const struct track_writer *writer)
{
    struct printer *printer = writer->printer;

    wtimep_print(printer, ",\n{\"name\":\"");
    put_note(writer);
    wtimep_print(printer,
                 "\",\"ph\":\"i\",\"s\":\"p\",\"pid\":%d,\"tid\":1,\"ts\":%s},\n"
                 "{\"name\":\"process_labels\",\"ph\":\"M\",\"pid\":%d,\"args\":{\"labels\":\"",
                 writer->process,
                 microseconds(difference(writer->first_ns, writer->origin_ns)).text,
                 writer->process);
    put_note(writer);
    wtimep_print(printer,
                 "\"}},\n{\"name\":\"process_name\",\"ph\":\"M\",\"pid\":%d,\"args\":{\"name\":"
                 "\"rank %d\",\"bound_ns\":%" PRId64 ",\"dropped\":%" PRId64 "}}",
                 writer->process, writer->track->rank, writer->bound_ns, writer->track->dropped);
}

int wtimep_timeline_print_track(struct printer *printer, const struct timeline_track *track,
                                bool is_first, struct timeline_totals *totals)
{
    struct track_writer own = {.track = track,
                               .printer = printer,
                               .process = track->to_global ? track->rank : (int)getpid(),
                               .origin_ns = totals->origin_ns,
                               .first_ns = global_ns(track, track->last_ns, &(int64_t){0})};

    wtimep_print(printer,
                 "%s\n{\"name\":\"process_sort_index\",\"ph\":\"M\",\"pid\":%d,"
                 "\"args\":{\"sort_index\":%d}}",
                 is_first ? "{\"traceEvents\":[" : ",", own.process, track->rank);

    const int error = walk(track, put_event, &own);

    put_description(&own);
    totals->dropped = saturated_sum(totals->dropped, track->dropped);
    totals->bound_ns = max64(totals->bound_ns, own.bound_ns);
    return error ? error : printer->error;
}

static void put_mark(struct printer *printer, const struct wait_mark *mark, int64_t ns)
{
    if (mark->cause == NO_RANK)
        wtimep_print(printer, ",\n{\"name\":\"waiting\"");
    else
        wtimep_print(printer, ",\n{\"name\":\"waiting caused by rank %d\",\"args\":{\"cause\":%d}",
                     mark->cause, mark->cause);
    wtimep_print(printer,
                 ",\"cat\":\"wait\",\"ph\":\"i\",\"s\":\"t\",\"pid\":%d,\"tid\":%u,\"ts\":%s}",
                 mark->rank, (unsigned)mark->thread + 1, microseconds(ns).text);
}

void wtimep_timeline_print_end(struct printer *printer, const struct timeline *timeline,
                               const struct timeline_totals *totals)
{
    for (size_t i = 0; i < timeline->mark_count; i++) {
        const int64_t job_ns = difference(timeline->marks[i].at_ns, timeline->marks_origin_ns);

        put_mark(printer, &timeline->marks[i], difference(job_ns, totals->origin_ns));
    }
    wtimep_print(printer, "],\n\"displayTimeUnit\":\"ns\",\"otherData\":");
    wtimep_report_print_start(printer, true, timeline->partial);
    wtimep_print(printer, "\"origin_ns\":%" PRId64 ",\"bound_ns\":%" PRId64 ",", totals->origin_ns,
                 totals->bound_ns);
    if (timeline->channel)
        wtimep_print(printer, "\"dropped\":%" PRId64, totals->dropped);
    else
        wtimep_report_print_totals(printer, NULL);
    wtimep_print(printer, "}}\n");
}

static int note_start(const wtime_trace_event *event, void *context)
{
    int64_t *first_ns = context;

    *first_ns = min64(*first_ns, event->start.ns);
    return 0;
}

struct timeline_totals wtimep_timeline_measure(const struct timeline_track *track)
{
    int64_t first_ns = track->last_ns, bound_ns = 0;

    walk(track, note_start, &first_ns);
    return (struct timeline_totals){.first_ns = global_ns(track, first_ns, &bound_ns),
                                    .last_ns = global_ns(track, track->last_ns, &bound_ns)};
}

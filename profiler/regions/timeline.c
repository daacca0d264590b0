/* Rank 0 asks one rank at a time for its text, which comes a buffer at a time. So nobody holds a
 * whole lane as text. */
#include "private_config.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "base/decimal.h"
#include "base/warn.h"
#include "report.h"
#include "timeline.h"
#include "tree.h"

/* Viewers read microseconds into a double, which tells nanoseconds apart up to here: 101 days. */
static const int64_t MAX_EXACT_NS = 1000 * (INT64_C(1) << 43);
static const int64_t SECOND_NS = 1000000000, DAY_NS = 86400 * INT64_C(1000000000);

/* A browser gives Perfetto about 2 GB, and a trace takes a few times its size there. */
enum { BROWSER_LIMIT_MB = 500 };

/* What must be known of all lanes before the first is written. */
struct extent {
    int64_t first_ns, last_ns;
};

/* Goes ahead of each piece of a rank's text. One of size 0 is the last, and has the other fields.
 */
struct piece {
    int64_t size, error, dropped, bound_ns;
};

struct writer {
    const struct timeline *timeline;
    const struct channel *channel;
    struct printer *printer;
    int64_t origin_ns;   /* what "ts" counts from */
    struct piece totals; /* of the lanes so far */
    int next_rank;       /* on rank 0, the first that has not been asked for its text */
};

struct lane_writer {
    const struct timeline_lane *lane;
    struct printer *printer;
    int process;
    int64_t origin_ns, first_ns;
    int64_t bound_ns;  /* the largest, over the stamps so far */
    uint64_t thread;   /* of the last event */
    char ids[80];      /* the text between that event's name and its stamp */
    size_t ids_length; /* 0 before the first event */
};

#define PUT(at, literal) ((char *)memcpy(at, literal, sizeof(literal) - 1) + sizeof(literal) - 1)

struct timeline_lane wtimep_timeline_own_lane(int rank, const char *partial)
{
    return (struct timeline_lane){.rank = rank,
                                  .partial = partial,
                                  .dropped = wtimep_summary_totals(NULL).dropped,
                                  .last_ns = wtime_now().ns};
}

static int walk(const struct timeline_lane *lane, event_visitor *visit, void *context)
{
    return lane->walk ? lane->walk(lane->context, visit, context)
                      : wtime_trace_walk(visit, context);
}

static int64_t larger(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

/* Raises `*worst_bound_ns` to this stamp's bound. */
static int64_t global_ns(const struct timeline_lane *lane, int64_t local_ns,
                         int64_t *worst_bound_ns)
{
    int64_t bound_ns = 0;
    const int64_t ns =
        lane->to_global ? lane->to_global(lane->context, local_ns, &bound_ns) : local_ns;

    *worst_bound_ns = larger(*worst_bound_ns, bound_ns);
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
    struct lane_writer *writer = context;
    struct printer *printer = writer->printer;
    const int64_t start_ns = global_ns(writer->lane, event->start.ns, &writer->bound_ns);
    const int64_t end_ns = global_ns(writer->lane, event->end.ns, &writer->bound_ns);
    const uint32_t polls = ((const struct walked_event *)event)->polls;

    if (!writer->ids_length || event->thread != writer->thread) {
        writer->thread = event->thread;
        writer->ids_length =
            wtimep_format(writer->ids, sizeof writer->ids,
                          "\",\"ph\":\"X\",\"pid\":%d,\"tid\":%" PRIu64 ",\"ts\":", writer->process,
                          event->thread + 1);
    }
    if (start_ns < writer->first_ns)
        writer->first_ns = start_ns;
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

static void put_note(const struct lane_writer *writer)
{
    const struct timeline_lane *lane = writer->lane;
    struct printer *printer = writer->printer;

    if (lane->to_global)
        wtimep_print(printer, "wtime: clock bound %" PRId64 " ns", writer->bound_ns);
    else
        wtimep_print(printer, "wtime: this node's clock");
    wtimep_print(printer, "; %" PRIu64 " events dropped%s", lane->dropped,
                 lane->partial ? "; partial: " : "");
    wtimep_print_escaped(printer, lane->partial ? lane->partial : "", ESCAPE_JSON);
}

/* Perfetto shows nothing of a process's name event but the name. So what the reader must know is
 * also the process's label, and the name of a marker at the start of its lane. */
static void put_description(const struct lane_writer *writer)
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
                 "\"rank %d\",\"bound_ns\":%" PRId64 ",\"dropped\":%" PRIu64 "}}",
                 writer->process, writer->lane->rank, writer->bound_ns, writer->lane->dropped);
}

static void add_totals(struct writer *writer, int64_t dropped, int64_t bound_ns)
{
    writer->totals.dropped = saturated_sum(writer->totals.dropped, dropped);
    writer->totals.bound_ns = larger(writer->totals.bound_ns, bound_ns);
}

static int put_lane(struct writer *writer, const struct timeline_lane *lane, bool is_first)
{
    struct lane_writer own = {.lane = lane,
                              .printer = writer->printer,
                              .process = lane->to_global ? lane->rank : (int)getpid(),
                              .origin_ns = writer->origin_ns,
                              .first_ns = global_ns(lane, lane->last_ns, &(int64_t){0})};

    wtimep_print(writer->printer,
                 "%s\n{\"name\":\"process_sort_index\",\"ph\":\"M\",\"pid\":%d,"
                 "\"args\":{\"sort_index\":%d}}",
                 is_first ? "{\"traceEvents\":[" : ",", own.process, lane->rank);

    const int error = walk(lane, put_event, &own);

    put_description(&own);
    add_totals(writer, (int64_t)lane->dropped, own.bound_ns);
    return error ? error : writer->printer->error;
}

static int put_lanes(struct writer *writer)
{
    int error = 0;

    for (size_t i = 0; !error && i < writer->timeline->lane_count; i++)
        error = put_lane(writer, &writer->timeline->lanes[i], !i && !writer->channel->rank);
    return error;
}

static void put_mark(const struct writer *writer, const struct wait_mark *mark)
{
    const int64_t ns = difference(mark->at_ns, writer->timeline->marks_origin_ns);

    if (mark->cause == NO_RANK)
        wtimep_print(writer->printer, ",\n{\"name\":\"waiting\"");
    else
        wtimep_print(writer->printer,
                     ",\n{\"name\":\"waiting caused by rank %d\",\"args\":{\"cause\":%d}",
                     mark->cause, mark->cause);
    wtimep_print(writer->printer,
                 ",\"cat\":\"wait\",\"ph\":\"i\",\"s\":\"t\",\"pid\":%d,\"tid\":%u,\"ts\":%s}",
                 mark->rank, (unsigned)mark->thread + 1,
                 microseconds(difference(ns, writer->origin_ns)).text);
}

/* Asks the next rank for its text, or with an error tells it not to send that. */
static int fetch_text(struct writer *writer, int error)
{
    const struct channel *channel = writer->channel;
    struct printer *printer = writer->printer;
    const int rank = writer->next_rank++;
    int failure = channel->send(channel->context, rank, &error, sizeof error);
    struct piece piece = {0};

    if (error)
        return error;
    while (!failure &&
           !(failure = channel->receive(channel->context, rank, &piece, sizeof piece)) &&
           piece.size) {
        wtimep_printer_flush(printer);
        failure = channel->receive(channel->context, rank, printer->buffer, (size_t)piece.size);
        printer->end += piece.size;
    }
    add_totals(writer, piece.dropped, piece.bound_ns);
    return failure ? failure : piece.error ? (int)piece.error : printer->error;
}

static int send_piece(void *context, const char *bytes, size_t size)
{
    const struct channel *channel = ((struct writer *)context)->channel;
    const struct piece piece = {.size = (int64_t)size};

    if (!size)
        return 0;

    const int error = channel->send(channel->context, 0, &piece, sizeof piece);

    return error ? error : channel->send(channel->context, 0, bytes, size);
}

static void send_text(struct writer writer, struct output *output)
{
    const struct channel *channel = writer.channel;
    struct printer printer =
        printer_over(output->buffer, sizeof output->buffer, send_piece, &writer);
    int error = 0;

    if (channel->receive(channel->context, 0, &error, sizeof error) || error)
        return;
    writer.printer = &printer;
    error = put_lanes(&writer);
    writer.totals.error = error ? error : wtimep_printer_flush(&printer);
    channel->send(channel->context, 0, &writer.totals, sizeof writer.totals);
}

static int print_document(struct printer *printer, void *context)
{
    struct writer *writer = context;
    const struct timeline *timeline = writer->timeline;

    writer->printer = printer;

    int error = put_lanes(writer);

    while (!error && writer->next_rank < writer->channel->size)
        error = fetch_text(writer, 0);
    if (error)
        return error;
    for (size_t i = 0; i < timeline->mark_count; i++)
        put_mark(writer, &timeline->marks[i]);
    wtimep_print(printer, "],\n\"displayTimeUnit\":\"ns\",\"otherData\":");
    wtimep_report_print_start(printer, true, timeline->partial);
    wtimep_print(printer, "\"origin_ns\":%" PRId64 ",\"bound_ns\":%" PRId64 ",", writer->origin_ns,
                 writer->totals.bound_ns);
    if (timeline->channel) {
        wtimep_print(printer, "\"dropped\":%" PRId64, writer->totals.dropped);
    } else {
        const wtime_profile_summary totals = wtimep_summary_totals(NULL);

        wtimep_report_print_totals(printer, &totals);
    }
    wtimep_print(printer, "}}\n");
    return 0;
}

static size_t pack_extent(const void *extent, void *bytes)
{
    if (bytes)
        memcpy(bytes, extent, sizeof(struct extent));
    return sizeof(struct extent);
}

static int absorb_extent(void *state, const void *bytes, size_t size)
{
    struct extent *extent = state;
    const struct extent *other = bytes;

    (void)size;
    if (other->first_ns < extent->first_ns)
        extent->first_ns = other->first_ns;
    extent->last_ns = larger(extent->last_ns, other->last_ns);
    return 0;
}

static int note_start(const wtime_trace_event *event, void *context)
{
    int64_t *first_ns = context;

    if (event->start.ns < *first_ns)
        *first_ns = event->start.ns;
    return 0;
}

static struct extent extent_of(const struct timeline *timeline)
{
    struct extent extent = {INT64_MAX, INT64_MIN};

    for (size_t i = 0; i < timeline->lane_count; i++) {
        const struct timeline_lane *lane = &timeline->lanes[i];
        int64_t first_ns = lane->last_ns, bound_ns = 0;

        walk(lane, note_start, &first_ns);
        first_ns = global_ns(lane, first_ns, &bound_ns);
        absorb_extent(&extent,
                      &(struct extent){first_ns, global_ns(lane, lane->last_ns, &bound_ns)},
                      sizeof extent);
    }
    return extent;
}

/* Viewers drop events before 0, and let the nesting of late ones slip. A round origin is usually
 * the same for all processes of a node. */
static int64_t origin_for(const struct extent *extent)
{
    if (extent->first_ns < 0)
        return difference(extent->first_ns / SECOND_NS * SECOND_NS, SECOND_NS);
    return extent->last_ns < MAX_EXACT_NS ? 0 : extent->first_ns / DAY_NS * DAY_NS;
}

static int gather(struct writer *writer, struct output *output, struct destination *destination)
{
    const struct channel *channel = writer->channel;
    int error = wtimep_channel_broadcast(channel, &writer->origin_ns, sizeof writer->origin_ns);

    if (channel->rank) {
        send_text(*writer, output);
    } else {
        error = error ? error : wtimep_output_write(output, destination, print_document, writer);
        while (writer->next_rank < channel->size)
            fetch_text(writer, ECANCELED);
    }
    return wtimep_channel_announce(channel, error);
}

static void comment_on(const struct writer *writer, struct output *output, uint64_t bytes)
{
    const uint64_t megabytes = bytes / 1000000;

    if (writer->totals.dropped)
        wtimep_warn("the trace was full and lacks %" PRId64 " calls; see WTIME_TRACE_LIMIT",
                    writer->totals.dropped);
    *output->temporary.text = '\0';
    wtimep_filename_add_quoted(&output->temporary, output->target.text);
    if (megabytes >= BROWSER_LIMIT_MB)
        wtimep_warn("the trace has %" PRIu64 " MB, which is too much for a browser alone; run "
                    "Perfetto's `trace_processor --httpd %s`, and then open ui.perfetto.dev",
                    megabytes, output->temporary.text);
}

int wtimep_timeline_write(const struct timeline *timeline, int error, struct output *output,
                          struct destination *destination)
{
    const struct channel *channel = timeline->channel ? timeline->channel : &wtimep_channel_alone;
    struct writer writer = {.timeline = timeline, .channel = channel, .next_rank = 1};
    struct extent extent = error ? (struct extent){0} : extent_of(timeline);

    error = wtimep_channel_reduce(channel, error, pack_extent, absorb_extent, &extent);
    writer.origin_ns = origin_for(&extent);
    error = error ? error : gather(&writer, output, destination);
    if (channel->rank || !destination || !*destination->setting)
        return error;
    if (error)
        wtimep_output_warn(destination, error, "");
    else
        comment_on(&writer, output, destination->version.size);
    return error;
}

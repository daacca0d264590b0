/* A rank's events make a *lane*. Its text is gathered in a buffer, which goes to the file or to
 * rank 0 whenever it is full. Rank 0 asks for one lane at a time, so nobody holds a whole one. */
#include "private_config.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/decimal.h"
#include "base/output.h"
#include "escape.h"
#include "report.h"
#include "timeline.h"

/* What follows a name, and what precedes the next, always fits in the spare bytes. */
enum { BUFFER_BYTES = 1 << 18, SPARE_BYTES = 1024, IDS_BYTES = 64 };

/* Viewers read microseconds into a double, which tells nanoseconds apart up to here: 101 days. */
static const int64_t MAX_EXACT_NS = 1000 * (INT64_C(1) << 43);
static const int64_t SECOND_NS = 1000000000, DAY_NS = 86400 * INT64_C(1000000000);

/* What must be known of all lanes before the first is written. */
struct extent {
    int64_t first_ns, last_ns;
};

struct lane {
    FILE *file;                    /* NULL if the text goes to rank 0 */
    const struct channel *channel; /* NULL for a process on its own */
    const struct time_map *map;
    const char *partial;
    int rank, process;
    int64_t first_ns;  /* of this lane */
    int64_t origin_ns; /* what "ts" counts from */
    int64_t bound_ns;  /* the largest, over the stamps so far */
    wtime_profile_summary totals;
    int next_rank; /* on rank 0, the first that has not been asked for its lane */
    char *buffer, *end;
    uint64_t thread;     /* of the last event */
    char ids[IDS_BYTES]; /* the text between that event's name and its stamp */
    size_t ids_length;   /* 0 before the first event */
};

/* Goes ahead of each piece of a lane. One of size 0 is the last, and has the other fields. */
struct piece {
    int64_t size, error, dropped, bound_ns;
};

#define PUT(at, literal) ((char *)memcpy(at, literal, sizeof(literal) - 1) + sizeof(literal) - 1)

static int flush(struct lane *lane)
{
    const struct channel *channel = lane->channel;
    const size_t size = (size_t)(lane->end - lane->buffer);
    const struct piece piece = {.size = (int64_t)size};

    lane->end = lane->buffer;
    if (lane->file)
        return fwrite(lane->buffer, 1, size, lane->file) == size ? 0 : errno;

    const int error = channel->send(channel->context, 0, &piece, sizeof piece);

    return error ? error : channel->send(channel->context, 0, lane->buffer, size);
}

static int64_t global_ns(struct lane *lane, int64_t local_ns)
{
    int64_t bound_ns = 0;
    const int64_t ns =
        lane->map ? lane->map->to_global(lane->map->context, local_ns, &bound_ns) : local_ns;

    if (bound_ns > lane->bound_ns)
        lane->bound_ns = bound_ns;
    return ns;
}

/* Begins an event, and leaves the spare bytes free for its other fields. */
static int put_name(struct lane *lane, const char *name)
{
    const char *const limit = lane->buffer + BUFFER_BYTES - SPARE_BYTES;
    int error = 0;

    lane->end = PUT(lane->end, ",\n{\"name\":\"");
    do {
        lane->end = wtimep_escape(lane->end, limit, &name, '"');
        if (limit - lane->end < MIN_ESCAPE_ROOM)
            error = flush(lane);
    } while (*name && !error);
    return error;
}

static int put_event(const wtime_trace_event *event, void *context)
{
    struct lane *lane = context;
    const int64_t start_ns = global_ns(lane, event->start.ns);
    const int64_t end_ns = global_ns(lane, event->end.ns);
    const int error = put_name(lane, event->name);

    if (!lane->ids_length || event->thread != lane->thread) {
        lane->thread = event->thread;
        lane->ids_length = (size_t)snprintf(
            lane->ids, sizeof lane->ids,
            "\",\"ph\":\"X\",\"pid\":%d,\"tid\":%" PRIu64 ",\"ts\":", lane->process,
            event->thread + 1);
    }

    /* A fixed size is quicker to copy. */
    char *at = (char *)memcpy(lane->end, lane->ids, sizeof lane->ids) + lane->ids_length;

    at = wtimep_decimal_put(at, start_ns - lane->origin_ns, 3);
    at = wtimep_decimal_put(PUT(at, ",\"dur\":"), end_ns - start_ns, 3);
    lane->end = event->open ? PUT(at, ",\"args\":{\"open\":true}}") : PUT(at, "}");
    return error;
}

/* Perfetto shows nothing of a process's name event but the name. So what the reader must know is
 * also the process's label, and the name of a marker at the start of its lane. */
static int put_description(struct lane *lane)
{
    char note[256], clock[64] = "this node's clock";
    struct decimal ts;

    if (lane->map)
        snprintf(clock, sizeof clock, "clock bound %" PRId64 " ns", lane->bound_ns);
    snprintf(note, sizeof note, "wtime: %s; %" PRIu64 " events dropped%s%.100s", clock,
             lane->totals.dropped, lane->partial ? "; partial: " : "",
             lane->partial ? lane->partial : "");
    *wtimep_decimal_put(ts.text, lane->first_ns - lane->origin_ns, 3) = '\0';

    const int error = put_name(lane, note);

    lane->end += sprintf(
        lane->end,
        "\",\"ph\":\"i\",\"s\":\"p\",\"pid\":%d,\"tid\":1,\"ts\":%s},\n"
        "{\"name\":\"process_labels\",\"ph\":\"M\",\"pid\":%d,\"args\":{\"labels\":\"%s\"}},\n"
        "{\"name\":\"process_name\",\"ph\":\"M\",\"pid\":%d,\"args\":{\"name\":\"rank %d\","
        "\"bound_ns\":%" PRId64 ",\"dropped\":%" PRIu64 "}}",
        lane->process, ts.text, lane->process, note, lane->process, lane->rank, lane->bound_ns,
        lane->totals.dropped);
    return error ? error : flush(lane);
}

static int put_lane(struct lane *lane, const char *opening)
{
    lane->end += sprintf(lane->end,
                         "%s\n{\"name\":\"process_sort_index\",\"ph\":\"M\",\"pid\":%d,"
                         "\"args\":{\"sort_index\":%d}}",
                         opening, lane->process, lane->rank);

    const int error = wtime_trace_walk(put_event, lane);

    lane->totals = wtimep_summary_totals(NULL);
    return error ? error : put_description(lane);
}

static int note_start(const wtime_trace_event *event, void *context)
{
    int64_t *first_ns = context;

    if (event->start.ns < *first_ns)
        *first_ns = event->start.ns;
    return 0;
}

static int begin_lane(struct lane *lane, struct extent *extent)
{
    const int64_t now_ns = wtime_now().ns;
    int64_t first_ns = now_ns;

    wtime_trace_walk(note_start, &first_ns);
    extent->last_ns = global_ns(lane, now_ns);
    lane->bound_ns = 0; /* which is that of the events, and not of this moment */
    extent->first_ns = lane->first_ns = global_ns(lane, first_ns);
    lane->process = lane->map ? lane->rank : (int)getpid();
    lane->buffer = lane->end = malloc(BUFFER_BYTES);
    return lane->buffer ? 0 : ENOMEM;
}

/* Viewers drop events before 0, and let the nesting of late ones slip. A round origin is usually
 * the same for all processes of a node. */
static int64_t origin_for(const struct extent *extent)
{
    if (extent->first_ns < 0)
        return (extent->first_ns / SECOND_NS - 1) * SECOND_NS;
    return extent->last_ns < MAX_EXACT_NS ? 0 : extent->first_ns / DAY_NS * DAY_NS;
}

/* Asks the next rank for its lane, or with an error tells it not to send that. */
static int fetch_lane(struct lane *own, int error)
{
    const struct channel *channel = own->channel;
    const int rank = own->next_rank++;
    int failure = channel->send(channel->context, rank, &error, sizeof error);
    struct piece piece = {0};

    if (error)
        return error;
    while (!failure &&
           !(failure = channel->receive(channel->context, rank, &piece, sizeof piece)) &&
           piece.size) {
        own->end = own->buffer + piece.size;
        failure = channel->receive(channel->context, rank, own->buffer, (size_t)piece.size);
        error = error ? error : flush(own);
    }
    own->totals.dropped += (uint64_t)piece.dropped;
    if (piece.bound_ns > own->bound_ns)
        own->bound_ns = piece.bound_ns;
    return error ? error : failure ? failure : (int)piece.error;
}

static void send_lane(struct lane *lane)
{
    const struct channel *channel = lane->channel;
    int refusal = 0;

    if (channel->receive(channel->context, 0, &refusal, sizeof refusal) || refusal)
        return;

    const int error = put_lane(lane, ",");
    const struct piece last = {0, error, (int64_t)lane->totals.dropped, lane->bound_ns};

    channel->send(channel->context, 0, &last, sizeof last);
}

static int print_document(FILE *file, void *context)
{
    struct lane *lane = context;

    /* The lane has its own buffer. Were another thread to fork, the child would write the stream's
     * into the file again when it exits. */
    setvbuf(file, NULL, _IONBF, 0);
    lane->file = file;

    int error = put_lane(lane, "{\"traceEvents\":[");

    while (!error && lane->channel && lane->next_rank < lane->channel->size)
        error = fetch_lane(lane, 0);
    if (error)
        return error;
    fputs("],\n\"displayTimeUnit\":\"ns\",\"otherData\":", file);
    wtimep_report_print_start(file, true, lane->partial);
    fprintf(file, "\"origin_ns\":%" PRId64 ",\"bound_ns\":%" PRId64 ",", lane->origin_ns,
            lane->bound_ns);
    if (lane->channel)
        fprintf(file, "\"dropped\":%" PRIu64, lane->totals.dropped);
    else
        wtimep_report_print_totals(file, &lane->totals);
    fputs("}}\n", file);
    return 0;
}

int wtimep_timeline_print(FILE *file, int rank, const struct time_map *map, const char *partial)
{
    struct lane lane = {.map = map, .partial = partial, .rank = rank};
    struct extent extent;
    int error = begin_lane(&lane, &extent);

    lane.origin_ns = origin_for(&extent);
    error = error ? error : print_document(file, &lane);
    free(lane.buffer);
    return error;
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
    if (other->last_ns > extent->last_ns)
        extent->last_ns = other->last_ns;
    return 0;
}

static int gather_lanes(struct lane *lane, const char *path)
{
    const struct channel *channel = lane->channel;
    int error = wtimep_channel_broadcast(channel, &lane->origin_ns, sizeof lane->origin_ns);

    if (channel->rank) {
        send_lane(lane);
    } else {
        error = error ? error : wtimep_output_write(path, print_document, lane);
        while (lane->next_rank < channel->size)
            fetch_lane(lane, ECANCELED);
    }
    return wtimep_channel_announce(channel, error);
}

int wtimep_timeline_merge(const struct channel *channel, int error, const char *path,
                          const struct time_map *map, uint64_t *dropped)
{
    struct lane lane = {.channel = channel, .map = map, .rank = channel->rank, .next_rank = 1};
    struct extent extent = {0};

    error = error ? error : begin_lane(&lane, &extent);
    error = wtimep_channel_reduce(channel, error, pack_extent, absorb_extent, &extent);
    lane.origin_ns = origin_for(&extent);
    error = error ? error : gather_lanes(&lane, path);
    if (dropped)
        *dropped = lane.totals.dropped;
    free(lane.buffer);
    return error;
}

/* One trace from all ranks. Rank 0 takes the text of one rank at a time, which comes a buffer at a
 * time and ends with an empty one. So nobody holds a whole track as text. */
#include "private_config.h"

#include <inttypes.h>

#include "base/numbers.h"
#include "base/warn.h"
#include "timeline.h"
#include "tree.h"

/* Viewers read microseconds into a double, which tells nanoseconds apart up to here: 101 days. */
static const int64_t MAX_EXACT_NS = 1000 * (INT64_C(1) << 43);
static const int64_t SECOND_NS = 1000000000, DAY_NS = 86400 * INT64_C(1000000000);

/* A browser gives Perfetto about 2 GB, and a trace takes a few times its size there. */
enum { BROWSER_LIMIT_MB = 500 };

struct writer {
    const struct timeline *timeline;
    const struct channel *channel;
    struct timeline_totals totals;
    bool has_begun; /* rank 0 has told the others to send */
};

static void pack_totals(const void *totals, struct buffer *buffer)
{
    wtimep_buffer_add(buffer, totals, sizeof(struct timeline_totals));
}

static int add_totals(void *state, const void *bytes, size_t size)
{
    struct timeline_totals *sum = state;
    const struct timeline_totals *part = bytes;

    (void)size;
    sum->first_ns = min64(sum->first_ns, part->first_ns);
    sum->last_ns = max64(sum->last_ns, part->last_ns);
    sum->bound_ns = max64(sum->bound_ns, part->bound_ns);
    sum->dropped = saturated_sum(sum->dropped, part->dropped);
    return 0;
}

static int reduce_totals(struct writer *writer, int error)
{
    return wtimep_channel_reduce(writer->channel, error, pack_totals, add_totals, &writer->totals);
}

/* Viewers drop events before 0, and let the nesting of late ones slip. A round origin is usually
 * the same for all processes of a node. */
static int64_t origin_for(const struct timeline_totals *totals)
{
    if (totals->first_ns < 0)
        return saturated_sum(totals->first_ns / SECOND_NS * SECOND_NS, -SECOND_NS);
    return totals->last_ns < MAX_EXACT_NS ? 0 : totals->first_ns / DAY_NS * DAY_NS;
}

static int print_tracks(struct printer *printer, struct writer *writer)
{
    int error = 0;

    for (size_t i = 0; !error && i < writer->timeline->track_count; i++)
        error = wtimep_timeline_print_track(printer, &writer->timeline->tracks[i],
                                            !i && !writer->channel->rank, &writer->totals);
    return error;
}

static int drain_to_root(void *channel, const char *bytes, size_t size)
{
    return size ? wtimep_channel_send(channel, 0, bytes, size, 0) : 0;
}

static void send_text(struct writer *writer, struct output *output)
{
    struct printer printer =
        printer_over(output->buffer, sizeof output->buffer, drain_to_root, (void *)writer->channel);
    const int error = print_tracks(&printer, writer);

    wtimep_channel_send(writer->channel, 0, NULL, 0,
                        error ? error : wtimep_printer_flush(&printer));
    reduce_totals(writer, 0);
}

/* After an error the rest is still received, and dropped. */
static int receive_text(struct printer *printer, const struct channel *channel, int rank, int error)
{
    struct buffer text = {0};

    while (!wtimep_channel_receive(channel, rank, &text, &error) && text.size)
        if (!error)
            wtimep_print_bytes(printer, text.bytes, text.size);
    free(text.bytes);
    return error;
}

static int print_document(struct printer *printer, void *context)
{
    struct writer *writer = context;
    int error = wtimep_channel_announce(writer->channel, 0);

    writer->has_begun = true;
    error = error ? error : print_tracks(printer, writer);
    for (int rank = 1; rank < writer->channel->size; rank++)
        error = receive_text(printer, writer->channel, rank, error);
    error = reduce_totals(writer, error);
    if (!error)
        wtimep_timeline_print_end(printer, writer->timeline, &writer->totals);
    return error;
}

/* The other ranks begin to send only once the file is open. */
static int gather(struct writer *writer, struct output *output, struct destination *destination)
{
    const struct channel *channel = writer->channel;
    int error = wtimep_channel_broadcast(channel, &writer->totals.origin_ns, sizeof(int64_t));

    if (channel->rank == 0 && !error)
        error = wtimep_output_write(output, destination, print_document, writer);
    if (!writer->has_begun && wtimep_channel_announce(channel, error) == 0 && channel->rank)
        send_text(writer, output);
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
    struct writer writer = {timeline, channel,
                            .totals = {.first_ns = INT64_MAX, .last_ns = INT64_MIN}};

    for (size_t i = 0; !error && i < timeline->track_count; i++) {
        const struct timeline_totals own = wtimep_timeline_measure(&timeline->tracks[i]);

        add_totals(&writer.totals, &own, sizeof own);
    }
    error = reduce_totals(&writer, error);
    writer.totals.origin_ns = origin_for(&writer.totals);
    error = error ? error : gather(&writer, output, destination);
    if (channel->rank || !destination || !*destination->setting)
        return error;
    if (error)
        wtimep_output_warn(destination, error, "");
    else
        comment_on(&writer, output, destination->version.size);
    return error;
}

/* The calls with which a program writes its own report and trace. */
#include "private_config.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/launcher.h"
#include "own_files.h"
#include "report.h"
#include "timeline.h"

static int drain_to_stream(void *stream, const char *bytes, size_t size)
{
    errno = 0;
    if (fwrite(bytes, 1, size, stream) == size && fflush(stream) == 0)
        return 0;
    return errno ? errno : EIO;
}

int wtime_profile_print(FILE *stream)
{
    char buffer[4 * PRINTER_ROOM];
    struct printer printer = printer_over(buffer, sizeof buffer, drain_to_stream, stream);

    wtimep_report_print(&printer, &(struct report){0});
    return wtimep_printer_flush(&printer);
}

static int write_report(const struct channel *channel, int error, struct output *output,
                        struct destination *destination)
{
    struct summary summary = {.totals = {0}};

    if (channel) {
        error = error ? error : wtimep_summary_add(&summary, NULL, channel->rank);
        error = wtimep_summary_merge(&summary, channel, error);
    }
    if (!error && (!channel || channel->rank == 0))
        error =
            wtimep_output_write(output, destination, wtimep_report_print,
                                &(struct report){wtimep_filename_is_json(destination->name.text),
                                                 channel ? &summary : NULL, NULL});
    wtimep_summary_free(&summary);
    return channel ? wtimep_channel_announce(channel, error) : error;
}

int wtimep_write_file(const char *pattern, const struct channel *channel,
                      const struct timeline_track *track)
{
    const bool writes = !channel || channel->rank == 0;
    struct output *output = calloc(1, sizeof *output);
    struct destination destination = {.attempts = 0};
    int error = writes && !pattern ? EINVAL : output ? 0 : ENOMEM;

    if (!error && writes)
        wtimep_filename_expand(&destination.name, pattern, channel ? 0 : wtimep_launcher_rank());
    if (track)
        error = wtimep_timeline_write(&(struct timeline){channel, track, .track_count = 1}, error,
                                      output, &destination);
    else
        error = write_report(channel, error, output, &destination);
    if (!error && writes)
        wtimep_own_files_note_write(&destination);
    free(output);
    return error;
}

int wtime_profile_write(const char *path)
{
    return wtimep_write_file(path, NULL, NULL);
}

int wtime_trace_write(const char *path)
{
    const struct timeline_track track = wtimep_timeline_own_track(wtimep_launcher_rank(), NULL);

    return wtimep_write_file(path, NULL, &track);
}

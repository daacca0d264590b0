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

static int write_report(struct output *output, struct destination *destination)
{
    struct report report = {.is_json = wtimep_filename_is_json(destination->name.text)};

    return wtimep_output_write(output, destination, wtimep_report_print, &report);
}

static int write_trace(struct output *output, struct destination *destination)
{
    const struct timeline_lane lane = wtimep_timeline_own_lane(wtimep_launcher_rank(), NULL);

    return wtimep_timeline_write(&(struct timeline){.lanes = &lane, .lane_count = 1}, 0, output,
                                 destination);
}

static int expand_and_write(const char *pattern,
                            int (*write)(struct output *output, struct destination *destination))
{
    struct {
        struct output output;
        struct destination destination;
    } *call = pattern ? calloc(1, sizeof *call) : NULL;

    if (!call)
        return pattern ? ENOMEM : EINVAL;
    wtimep_filename_expand(&call->destination.name, pattern, wtimep_launcher_rank());

    const int error = write(&call->output, &call->destination);

    if (!error)
        wtimep_own_files_note_write(&call->destination);
    free(call);
    return error;
}

int wtime_profile_write(const char *path)
{
    return expand_and_write(path, write_report);
}

int wtime_trace_write(const char *path)
{
    return expand_and_write(path, write_trace);
}

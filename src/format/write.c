/* The calls with which a program writes its own report and trace. */
#include "private_config.h"

#include <errno.h>
#include <stdlib.h>

#include "base/filename.h"
#include "base/output.h"
#include "record/documents.h"
#include "report.h"
#include "timeline.h"

static int print_report(FILE *file, void *path)
{
    return wtimep_report_print(file, wtimep_filename_is_json(path), NULL, NULL);
}

static int print_trace(FILE *file, void *path)
{
    (void)path;
    return wtimep_timeline_print(file, wtimep_launcher_rank(), NULL, NULL);
}

static int expand_and_write(const char *pattern, output_printer *print)
{
    if (!pattern)
        return EINVAL;

    char *path = wtimep_filename_expand(pattern, wtimep_launcher_rank());
    const int error = path ? wtimep_output_write(path, print, path) : ENOMEM;

    if (!error)
        wtimep_documents_note_write(path);
    free(path);
    return error;
}

int wtime_profile_print(FILE *stream)
{
    return wtimep_report_print(stream, false, NULL, NULL);
}

int wtime_profile_write(const char *path)
{
    return expand_and_write(path, print_report);
}

int wtime_trace_write(const char *path)
{
    return expand_and_write(path, print_trace);
}

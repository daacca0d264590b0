/* The report of the regions, as text or JSON. `job` is a summary, or NULL for this process's
 * profile, which has no columns and fields about ranks. `partial` is why the run is not all there,
 * or NULL. Nothing here allocates. */
#ifndef WTIME_REPORT_INCLUDED
#define WTIME_REPORT_INCLUDED

#include "output/printer.h"
#include "summary.h"

struct report {
    bool is_json;
    const struct summary *job;
    const char *partial;
};

/* An output_printer for a struct report. */
int wtimep_report_print(struct printer *printer, void *report);

/* Its parts, for a report that has others between them. This one is a line of text, or the "{" of
 * the JSON object and any fields, each followed by a comma. */
void wtimep_report_print_start(struct printer *printer, bool is_json, const char *partial);

/* The table and the lines under it. In JSON, "regions", a job's "ranks", the totals and the "}". */
void wtimep_report_print_rest(struct printer *printer, bool is_json, const struct summary *job);

/* The JSON fields of the totals, with no comma around them. */
void wtimep_report_print_totals(struct printer *printer, const struct summary *job);

#endif

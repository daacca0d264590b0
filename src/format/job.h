/* The report of `wtime-run --report`: the finding and the MPI calls, and then the regions. Results
 * are 0 or an errno value. */
#ifndef WTIME_REPORT_JOB_INCLUDED
#define WTIME_REPORT_JOB_INCLUDED

#include "findings.h"
#include "record/record.h"
#include "report.h"

/* Empty when zeroed. It must not move. */
struct job_report {
    enum report_format format;
    const char *partial; /* why the run is not all there, or NULL */
    struct findings findings;
    struct summary profile;
};

/* Collective: leaves the report on rank 0. `error` is this rank's so far. */
int wtimep_job_report_make(struct job_report *report, const struct channel *channel,
                           const struct record *record, int error);

/* An output_printer, for a struct job_report. */
int wtimep_job_report_print(FILE *file, void *report);

void wtimep_job_report_free(struct job_report *report);

#endif

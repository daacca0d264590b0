/* The report of `wtime-run --report`: the finding and the MPI calls, and then the regions. Results
 * are 0 or an errno value. */
#ifndef WTIME_REPORT_JOB_INCLUDED
#define WTIME_REPORT_JOB_INCLUDED

#include "analysis/calls.h"
#include "report.h"

/* Empty when zeroed. It must not move. */
struct job_report {
    bool json;
    const char *partial; /* why the run is not all there, or NULL */
    bool is_one_line;    /* so that thousands of ranks can share a terminal */
    struct call_table calls;
    struct summary profile;
};

/* Takes this process's profile, and adds its wrapped calls to the rows that `calls` already has. */
int wtimep_job_report_take(struct job_report *report, int rank);

/* Collective: leaves the sum of all ranks' reports on rank 0. `error` is this rank's so far. */
int wtimep_job_report_merge(struct job_report *report, const struct channel *channel, int error);

/* An output_printer, for a struct job_report. */
int wtimep_job_report_print(FILE *file, void *report);

void wtimep_job_report_free(struct job_report *report);

#endif

/* What a rank does in case its job does not get through MPI_Finalize: it saves its record, and has
 * wtime-report merge those of all ranks. record/stored.h tells how the ranks agree on that. */
#ifndef WTIME_EARLY_END_INCLUDED
#define WTIME_EARLY_END_INCLUDED

#include "record/stored.h"

/* What rank 0 decides for all. */
struct plan {
    struct job_files files;
    struct filename folder; /* of the records; it is made with the first of them */
    char run[32];
    int64_t start_ns, origin_ns; /* of the run, and of MPI_Wtime, on rank 0's OS clock */
};

/* After wtimep_record_describe(). A file of `own_files` takes the place of the plan's. */
void wtimep_early_end_watch(const struct plan *plan, const struct job_files *own_files);

/* The whole report has been written, so no partial one is to follow. */
void wtimep_early_end_drop_report(void);

/* The job has ended well. Removes this rank's record. */
void wtimep_early_end_cancel(void);

/* signals.c. Once the job is watched, it sees to the handlers that the program has installed. */
void wtimep_signals_adopt_all(void);

#endif

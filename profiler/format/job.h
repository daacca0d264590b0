/* The report and the trace of a job, for MPI_Finalize and for wtime-report alike. */
#ifndef WTIME_FORMAT_JOB_INCLUDED
#define WTIME_FORMAT_JOB_INCLUDED

#include "record/stored.h"
#include "regions/channel.h"

/* Collective: rank 0 writes the files that are wanted, which must be the same on all ranks. Each
 * rank gives at least one record, in the order of the ranks. `error` is this rank's so far.
 *
 * Returns 0 or an errno value. A file that cannot be written has then been named on stderr. ENOMEM
 * and EIO can also mean that the merging failed, and then nothing has been said. `after_report`,
 * unless it is NULL, is called on all ranks between the reports and the trace. */
int wtimep_job_write(struct job_files *files, const struct channel *channel,
                     const struct record *records, size_t count, int error,
                     void (*after_report)(void));

#endif

/* The life of a job under `wtime-run --global`, and under the options that imply it. */
#ifndef WTIME_PRELOAD_JOB_INCLUDED
#define WTIME_PRELOAD_JOB_INCLUDED

/* Inside MPI_Init, once MPI runs; and inside MPI_Finalize, while it still does. */
void wtimep_job_start(void);
void wtimep_job_finish(void);

#endif

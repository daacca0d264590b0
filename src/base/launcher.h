/* What the launcher and the resource manager tell a process through its environment. */
#ifndef WTIME_LAUNCHER_INCLUDED
#define WTIME_LAUNCHER_INCLUDED

#include <stdbool.h>

/* The rank that the launcher gave this process, or 0. */
int wtimep_launcher_rank(void);
bool wtimep_has_launcher(void);

/* The resource manager's ID for the job, or "". Each task of an array has its own. */
const char *wtimep_launcher_job_id(void);
bool wtimep_launcher_is_array_task(void);

/* This machine's name, or "". It is cut to fit. */
const char *wtimep_host_name(void);

#endif

/* The report and the trace that WTIME_REPORT and WTIME_TRACE ask of one process. They need no other
 * process's record, so the process writes them itself at every ending, and its copy against SIGKILL
 * is the report. */
#ifndef WTIME_OWN_FILES_INCLUDED
#define WTIME_OWN_FILES_INCLUDED

#include <wtime.h>

#include "output/output.h"

/* Before each thread's first region. The first call reads the environment. */
void wtimep_own_files_start(void);

/* For the preloaded library, inside MPI_Init. `rank` replaces the launcher's word in the names, and
 * the job's files, which must last, keep theirs. */
WTIME_API void wtimep_own_files_join_job(int rank, const struct destination *files, int count,
                                         bool traces);

/* The program itself has written that file, which may therefore be replaced. */
void wtimep_own_files_note_write(const struct destination *written);

#endif

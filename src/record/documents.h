/* The files that a process leaves when it ends, however it ends: those of WTIME_REPORT and
 * WTIME_TRACE, and those that a preloaded library adds. */
#ifndef WTIME_DOCUMENTS_INCLUDED
#define WTIME_DOCUMENTS_INCLUDED

#include <stdbool.h>
#include <stdio.h>
#include <wtime.h>

/* Prints a whole document, and returns 0 or an errno value. `partial` is why the run is not all
 * there, or NULL. It runs on a thread of ours, while the program's threads run on or are stopped
 * anywhere by a signal. So it may allocate, but must not call MPI, begin a region, use stdout or
 * stderr, or take a lock that one of those threads could hold with signals unblocked. */
typedef int document_printer(FILE *file, bool json, const char *partial, void *context);

/* Its strings and its context must last. */
struct document {
    const char *pattern; /* as wtimep_setting_path() gives it */
    const char *setting; /* what messages call it */
    bool is_trace;       /* a trace switches tracing on, comes last, and has no periodic copy */
    const char *partial_at_exit; /* why it is partial if exit() finds it still there, or NULL */
    document_printer *print;
    void *context;
};

/* For the preloaded libraries. The first replaces the launcher's word on the rank, in all names. */
WTIME_API void wtimep_documents_set_rank(int rank);

/* Returns 0, or why the path cannot be written now, which rank 0 also prints. The document is kept
 * either way. There is room for one report and one trace. A forked child does not inherit them. */
WTIME_API int wtimep_documents_add(const struct document *document);

/* To replace the added documents by merged ones, first stop their periodic copies, which also frees
 * some memory for the merge. Then write the merged files. Once all ranks know that this worked,
 * withdraw each, which removes its copy. */
WTIME_API void wtimep_documents_stop_copies(void);
WTIME_API void wtimep_documents_withdraw(bool is_trace);

/* Writes all documents now and for the last time. A signal handler may call it. */
WTIME_API void wtimep_documents_abort(const char *partial);

/* Inside libwtime, before each thread's first region. The first call reads the environment. */
void wtimep_documents_thread_begins(void);

/* The program itself has written `path`, which a document may therefore replace. */
void wtimep_documents_note_write(const char *path);

#endif

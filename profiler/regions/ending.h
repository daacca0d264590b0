/* The moments at which a process saves what it has measured: its exit, a signal that would kill it,
 * and the copies against SIGKILL. There is no thread. The saving is done by whichever thread meets
 * the moment, under OUTPUT_LOCK, and so with its signals blocked. */
#ifndef WTIME_ENDING_INCLUDED
#define WTIME_ENDING_INCLUDED

#include <stdbool.h>
#include <stdint.h>
#include <wtime.h>

/* The `partial` of what is saved while the program runs on. */
#define PARTIAL_COPY "a copy made while the program ran"

/* Only at a signal may the process wait for others. One that ends by itself is never held up. */
enum occasion {
    OCCASION_COPY,   /* the program runs on */
    OCCASION_SIGNAL, /* or an MPI_Finalize that cannot merge */
    OCCASION_ABORT,
    OCCASION_EXIT
};

/* It must be safe in a signal handler on every occasion, since a handler may call exit(). `partial`
 * is why the run is not all there, and NULL at an exit. */
typedef void process_saver(enum occasion occasion, const char *partial);

/* Under OUTPUT_LOCK. The saver serves forked children too. */
void wtimep_ending_watch_process(process_saver *save);

/* All ranks make their copies at the same times of the job's clock, counted from `start_ns`. */
struct job_watch {
    /* Like a process_saver. It returns true if it has given the other ranks time to save. */
    bool (*save)(enum occasion occasion, const char *partial);
    void (*note_pause)(wtime_span length); /* after a copy, on the thread that made it */
    int64_t (*to_global)(int64_t local_ns);
    int64_t start_ns;
};

/* For the preloaded library. `watch` must last. It is dropped after its first ending, in a forked
 * child, and by a call with NULL, which waits for any saving that has begun. */
WTIME_API void wtimep_ending_watch_job(const struct job_watch *watch);

/* An ending, unless this thread's last had the same `partial`. Safe in a signal handler. */
WTIME_API void wtimep_ending_now(enum occasion occasion, const char *partial);

/* Makes the copy if one is due at that reading of wtime_now(). Returns when to call it again. It
 * keeps errno, and makes no system call unless a copy is due. */
WTIME_API int64_t wtimep_copy_if_due(int64_t now_ns);

/* The action that stands in for that signal's default, or NULL if there is none. */
struct sigaction;
WTIME_API const struct sigaction *wtimep_ending_action(int number);

#endif

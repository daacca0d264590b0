/* The thread that writes a process's documents, on POSIX systems. */
#ifndef WTIME_WRITER_INCLUDED
#define WTIME_WRITER_INCLUDED

#include "watch.h"

/* Under OUTPUT_LOCK. Starts the thread unless it runs. Returns 0 or an errno value. */
int wtimep_writer_start(const struct watch *watch);
bool wtimep_writer_is_running(void);

/* A process ends with its last thread, which must not be ours. So the thread leaves, after a last
 * copy, when the count of those that keep it falls to 0. */
void wtimep_writer_keep(int change);

/* In the child of a fork, which has no such thread. */
void wtimep_writer_forget(int keepers);

/* Safe in a signal handler. Has the documents written, and waits for that, but not for ever.
 * Returns false if the thread needs a lock that the interrupted code seems to hold. It will then
 * write once the handler has returned. */
bool wtimep_writer_ask(enum occasion occasion, const char *partial);

/* Safe in a signal handler. Has `action`, which ends the process, called once all that was asked is
 * written, or the writing seems stuck. It takes over SIGALRM for that. */
void wtimep_writer_then(void (*action)(void));

/* Writes for the last time, on the calling thread if there is no other, and ends the thread.
 * Returns false if it had to give up. */
bool wtimep_writer_finish(const struct watch *watch, const char *partial);

#endif

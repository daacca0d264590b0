/* Watches for the moments at which a process's documents must be written. */
#ifndef WTIME_WATCH_INCLUDED
#define WTIME_WATCH_INCLUDED

#include <stdbool.h>
#include <stdint.h>
#include <wtime.h>

enum occasion {
    OCCASION_COPY,   /* the program runs on, and this may come again soon */
    OCCASION_SIGNAL, /* it will probably end */
    OCCASION_EXIT
};

struct watch {
    /* Called with no lock held. `partial` is NULL only at an ordinary exit. */
    void (*write)(enum occasion occasion, const char *partial);
    int64_t first_copy_ns, interval_ns; /* an interval of 0 is for no copies */
};

/* Under OUTPUT_LOCK. Only the first call counts. Returns 0, or why only an exit is watched for. */
int wtimep_watch_start(const struct watch *watch);

/* With no lock held. The watching goes on for at least as long as the calling thread lives. */
void wtimep_watch_this_thread(void);

/* With no lock held. Has the documents written for the last time, as an exit does. */
void wtimep_watch_end(const char *partial);

/* Safe in a signal handler. Before an untimely end, gives the job's other ranks time to write. */
void wtimep_watch_wait_for_ranks(wtime_instant began_writing);

/* Gives back the memory that is kept for writing, in case no other is left. */
void wtimep_watch_release_memory(void);

/* Does that time, in nanoseconds since 1970, fall in the life of this program? */
bool wtimep_watch_has_seen(int64_t date_ns);

#endif

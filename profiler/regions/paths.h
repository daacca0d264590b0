/* The process's tree of call paths, which only grows. All but the last function need the lock. */
#ifndef WTIME_PATHS_INCLUDED
#define WTIME_PATHS_INCLUDED

#include "tree.h"

/* Names made up at run time, or branching recursion, must not eat all memory. */
enum { MAX_PATHS = 1000000 };

struct process_path {
    struct path path;
    uint32_t number;
    uint32_t forks;     /* how many forks lay behind the process that counted `ended` */
    struct tally ended; /* of the threads that have ended; use wtimep_paths_ended() */
    struct tally sum;   /* of all threads, as the latest walk found it */
};

const struct path *wtimep_paths_root(void);

/* A NULL parent is the root. Returns NULL if there is no room. */
struct process_path *wtimep_paths_child(struct process_path *parent, const char *name,
                                        bool is_wrapped);

struct tally *wtimep_paths_ended(struct process_path *path);

/* Forgets the ended threads, in a time that does not depend on the number of paths. */
void wtimep_paths_restart(void);

/* Of any path up to one that a walk of the trace has given. */
WTIME_API const char *wtimep_paths_name(uint32_t number);

#endif

/* What the files of the region profile share.
 *
 * The process has one tree of call *paths* (tree.c), which only grows. Each thread has a *node*
 * for each path that it has taken, and times its regions there (region.c) with no lock and no
 * shared write. A report adds the live nodes to what ended threads left in the paths (thread.c).
 * One lock guards the shape of all this, and is taken only for a thread's first call of a path,
 * for more room in the trace (trace.c), at a thread's end, and for a report. */
#ifndef WTIME_PRIVATE_PROFILE_INCLUDED
#define WTIME_PRIVATE_PROFILE_INCLUDED

#include <stdatomic.h>
#include <wtime/profile.h>

#include "table.h"

/* 64 bits that one thread writes and others read. Not every CPU has atomics that wide. */
enum { WORD_BITS = 8 * sizeof(uintptr_t), WIDE_WORDS = 64 / WORD_BITS };
struct wide {
    _Atomic uintptr_t words[WIDE_WORDS];
};

static inline int64_t wide_load(struct wide *wide, memory_order order)
{
    uint64_t value = 0;

    for (int i = 0; i < WIDE_WORDS; i++)
        value |= (uint64_t)atomic_load_explicit(&wide->words[i], order) << i * WORD_BITS;
    return (int64_t)value;
}

static inline void wide_store(struct wide *wide, int64_t value)
{
    for (int i = 0; i < WIDE_WORDS; i++)
        atomic_store_explicit(&wide->words[i], (uintptr_t)((uint64_t)value >> i * WORD_BITS),
                              memory_order_release);
}

/* For the writer only. */
static inline int64_t wide_own(struct wide *wide)
{
    return wide_load(wide, memory_order_relaxed);
}

static inline void wide_add(struct wide *wide, int64_t value)
{
    wide_store(wide, wide_own(wide) + value);
}

struct tally {
    int64_t count, open, total_ns, min_ns, max_ns;
};

/* Names made up at run time, or branching recursion, must not eat all memory. */
enum { MAX_PATHS = 1000000 };

struct path {
    struct entry entry;
    uint32_t number;
    struct path *parent, *first_child, *last_child, *sibling;
    struct tally ended; /* of the threads that have ended */
    struct tally sum;   /* of all threads, while a report is taken */
};

/* A node's version goes through these, and tells a reader whether its copy is whole. */
enum { NODE_CLOSED, NODE_OPEN, NODE_CLOSING, NODE_PHASES = 4 };

/* Its name follows it. */
struct node {
    struct entry entry;
    struct path *path;
    struct node *first, *after; /* last time: the first region inside it, and the one after it */
    atomic_uint version;
    uint32_t path_number; /* a copy, to save the trace a cache miss */
    struct wide start_ns, count, total_ns, min_ns, max_ns;
};

struct hooks {
    wtime_region_hook *begin, *end;
    void *context;
    const struct hooks *older;
};

/* An open region. */
struct frame {
    struct node *node;
    union slot *event;         /* NULL if it is not traced */
    const struct hooks *hooks; /* those that saw it begin */
};

enum loss { UNBALANCED, TOO_DEEP, NO_ROOM, DROPPED, LOSSES };

struct thread {
    struct node **guess; /* where to find the likely next region */
    size_t depth;
    size_t untimed;    /* open regions beyond `depth` */
    int64_t latest_ns; /* the last begin or end */
    struct chunk *chunk;
    size_t credit; /* events that it may add to that chunk */
    size_t slots;  /* in all its chunks */
    bool in_hook;
    struct table nodes;
    struct wide losses[LOSSES];
    uint64_t number;
    struct thread *next, **link;
    struct node root;
    struct frame frames[1 + WTIME_REGION_MAX_DEPTH];
};

/* platform_*.c, which calls the next group of functions at the moments that they name. */
void wtimep_profile_lock(void);
void wtimep_profile_unlock(void);
void wtimep_profile_yield(void);
void wtimep_prefault(void *memory, size_t size);
bool wtimep_thread_attach(struct thread *thread); /* under the lock */
bool wtimep_process_is_forked(void);
bool wtimep_process_is_privileged(void);

void wtimep_at_thread_end(struct thread *thread); /* thread.c */
void wtimep_at_fork_child(struct thread *thread); /* thread.c; under the lock */
void wtimep_at_exit(void);                        /* environment.c */

/* region.c */
void wtimep_region_close_all(struct thread *thread);
wtime_span wtimep_region_overhead(void);

/* thread.c. The first two return NULL, having counted it, if there is no room. */
struct thread *wtimep_thread_start(enum loss otherwise);
struct node *wtimep_thread_add_node(struct thread *thread, const char *name);
void wtimep_threads_sum(void); /* under the lock: adds live nodes to their paths' `sum` */

/* tree.c, under the lock. A NULL path is the root. */
struct path *wtimep_tree_child(struct path *parent, const char *name);
void wtimep_tree_clear(void);
const char **wtimep_tree_names(size_t *count); /* by path number; to be freed */

/* environment.c, under the lock: reads the variables, the first time. */
void wtimep_environment_read(void);

static inline void tally_add(struct tally *sum, const struct tally *part)
{
    if (!part->count)
        return;
    if (!sum->count || part->min_ns < sum->min_ns)
        sum->min_ns = part->min_ns;
    if (part->max_ns > sum->max_ns)
        sum->max_ns = part->max_ns;
    sum->count += part->count;
    sum->open += part->open;
    sum->total_ns =
        wtime_span_add(wtime_span_from_ns(sum->total_ns), wtime_span_from_ns(part->total_ns)).ns;
}

#endif

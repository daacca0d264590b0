/* What a thread records of its regions.
 *
 * The process has one tree of call *paths* (paths.c). Each thread has a *node* for each path that
 * it has taken, and times its regions there (region.c) with no lock and no shared write. A walk
 * (walk.c) adds the live nodes to what ended threads left in the paths (thread.c). One lock guards
 * the shape of all this, and is taken only for a thread's first call of a path, for more room in
 * the trace (trace.c), at a thread's end, and for a walk. */
#ifndef WTIME_NODES_INCLUDED
#define WTIME_NODES_INCLUDED

#include "clock/clock.h"
#include "paths.h"
#include "platform.h"
#include "region.h"
#include "wide.h"

struct sums {
    struct wide count, total_ns, min_ns, max_ns;
};

/* The node's name follows it. Its version rises by one at each begin and each end, so it is odd
 * while a call is open. An end fills the sums that are not in force, and then its one store of the
 * version puts them in force. So a reader never waits, even for a thread that a signal has stopped
 * for good in the middle of an end. */
struct node {
    struct keyed keyed;
    struct process_path *path;
    struct sums sums[2];
    struct wide start_ns;
    struct node *first, *after; /* last time: the first region inside it, and the one after it */
    atomic_uint version;
    uint32_t path_number; /* a copy, to save the trace a cache miss */
};

static inline struct sums *sums_in_force(struct node *node, unsigned version)
{
    return &node->sums[version / 2 % 2];
}

struct hooks {
    wtime_region_hook *begin, *end;
    void *context;
    const struct hooks *older;
};

/* An open region. */
struct frame {
    struct node *node;
    size_t mark;               /* by which its end knows it */
    union slot *event;         /* NULL if it is not traced */
    const struct hooks *hooks; /* those that saw it begin */
    bool ends_parent;          /* the enclosing region's end has come, and waits for this one's */
};

/* Where a wrapped call was found before, by the address of its name. */
enum { SHORTCUT_BITS = 7 };
struct shortcut {
    const char *name;
    struct node *parent, *node;
};

/* The trace event that the thread's next failed poll may join. */
struct poll_run {
    union slot *event; /* NULL if there is none */
    const struct node *parent;
    size_t mark; /* the thread's last, which tells that no region has begun since */
};

enum loss { UNBALANCED, TOO_DEEP, NO_ROOM, DROPPED, LOSSES };

struct thread {
    struct node **guess; /* where to find the likely next region */
    size_t depth;
    size_t untimed;      /* open regions beyond `depth` */
    size_t last_mark;    /* always odd */
    int64_t latest_ns;   /* the last begin or end */
    int64_t copy_due_ns; /* when to see next if a copy is due */
    struct chunk *chunk;
    size_t credit; /* events that it may add to that chunk */
    size_t slots;  /* in all its chunks */
    bool in_hook;
    struct map nodes;
    struct arena arena; /* holds the nodes, and this record too */
    struct wide losses[LOSSES];
    uint64_t number;
    struct thread *next, **link;
    struct poll_run polls;
    struct node root;
    struct frame frames[1 + WTIME_REGION_MAX_DEPTH];
    struct shortcut shortcuts[1 << SHORTCUT_BITS];
};

ALWAYS_INLINE const char *name_of(const struct node *node)
{
    return (const char *)(node + 1);
}

ALWAYS_INLINE struct frame *innermost(struct thread *thread)
{
    return &thread->frames[thread->depth];
}

/* Whatever the CPU reorders, a thread's regions nest. */
ALWAYS_INLINE int64_t in_order(const struct thread *thread, int64_t read_ns)
{
    return read_ns > thread->latest_ns ? read_ns : thread->latest_ns;
}

/* Puts one more call in force, and leaves the version even. The store of the version pairs with its
 * first load in add_node_to(), and those of the sums with the loads that precede its second. */
ALWAYS_INLINE void count_call(struct node *node, int64_t ns)
{
    const unsigned version = atomic_load_explicit(&node->version, memory_order_relaxed) | 1;
    struct sums *old = sums_in_force(node, version), *new = sums_in_force(node, version + 1);
    const int64_t count = wide_own(&old->count);
    const int64_t min_ns = count ? wide_own(&old->min_ns) : ns, max_ns = wide_own(&old->max_ns);

    wide_store(&new->count, count + 1);
    wide_store(&new->total_ns, wide_own(&old->total_ns) + ns);
    wide_store(&new->min_ns, ns < min_ns ? ns : min_ns);
    wide_store(&new->max_ns, ns > max_ns ? ns : max_ns);
    atomic_store_explicit(&node->version, version + 1, memory_order_release);
}

/* thread.c. The first two return NULL, having counted it, if there is no room. */
struct thread *wtimep_thread_start(void);
struct node *wtimep_thread_add_node(struct thread *thread, const char *name, bool is_wrapped);

/* For a thread that has no record to count it in. */
void wtimep_threads_count_loss(enum loss loss);

/* Under the lock: adds the live nodes to their paths' `sum`. */
void wtimep_threads_sum(void);

/* Fills all but the overhead. */
void wtimep_threads_summarize(wtime_profile_summary *summary);

ALWAYS_INLINE struct thread *this_thread(void)
{
    struct thread *thread = thread_current();

    return UNLIKELY(!thread) ? wtimep_thread_start() : thread;
}

/* region.c. The first returns NULL if the region cannot be timed, in which case it is now open as
 * an untimed one. The last is an empty region that neither the trace nor the hooks see. */
struct node *wtimep_find_node(struct thread *thread, const char *name, bool is_wrapped,
                              int64_t *now_ns);
void wtimep_close_innermost(struct thread *thread);
void wtimep_region_reopen(struct thread *thread, struct frame old);
void wtimep_region_time_unobserved(struct thread *thread, const char *name);

/* unbalanced.c: an end that does not match the innermost region. `thread` may be NULL. */
void wtimep_end_out_of_turn(struct thread *thread, const char *name);
void wtimep_leave_out_of_turn(struct thread *thread, const size_t *mark);

/* hooks.c */
extern _Atomic(const struct hooks *) wtimep_hooks;
void wtimep_call_hook(struct thread *thread, wtime_region_hook *hook, void *context,
                      const struct node *node);

#endif

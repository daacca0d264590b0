/* What a thread records of its regions.
 *
 * The process has one tree of call *paths* (paths.c). Each thread has a *node* for each path that
 * it has taken, and times its regions there (region.c) with no lock and no shared write. A walk
 * (walk.c) adds the live nodes to what ended threads left in the paths (thread.c). One lock guards
 * the shape of all this, and is taken only for a thread's first call of a path, for more room in
 * the trace (trace.c), at a thread's end, and for a walk. */
#ifndef WTIME_NODES_INCLUDED
#define WTIME_NODES_INCLUDED

#include "paths.h"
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
    int64_t reminder_ns; /* when to call `remind` next */
    region_reminder *remind;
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

#endif

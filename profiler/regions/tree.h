/* A tree of call paths. The process has one (paths.c), and so has a summary of many ranks. */
#ifndef WTIME_PROFILE_TREE_INCLUDED
#define WTIME_PROFILE_TREE_INCLUDED

#include <wtime/profile.h>

#include "map.h"

/* The first member of whatever the tree holds. */
struct path {
    struct keyed keyed;
    const char *name;
    struct path *parent, *first_child, *last_child, *sibling;
    int level;       /* 0 for the root, and 1 for an outermost region */
    bool is_wrapped; /* a call that wtime-run wraps, and no region of the program's */
};

/* Empty when zeroed. It must not move. To free it, free its arena. */
struct tree {
    struct map map;
    struct arena arena;
    struct path root;
};

/* A wrapped call and a region of the same name are two paths, so their keys in a map differ. */
static inline const void *parent_key(const void *parent, bool is_wrapped)
{
    return (const char *)parent + is_wrapped;
}

/* Like wtimep_map_named(), for a child of `parent`. */
struct path *wtimep_tree_child(struct tree *tree, struct path *parent, const char *name,
                               bool is_wrapped, size_t size, bool may_add);

/* Goes from the root through each path before its children, and returns NULL after the last. */
struct path *wtimep_tree_next(const struct path *path);

/* It saturates, since the figures may come from a file. */
static inline int64_t saturated_sum(int64_t a, int64_t b)
{
    return wtime_span_add((wtime_span){a}, (wtime_span){b}).ns;
}

/* The calls of one path. */
struct tally {
    int64_t count, open, total_ns, min_ns, max_ns;
};

void wtimep_tally_add(struct tally *sum, const struct tally *part);

/* What wtime_profile_walk() really hands to its visitor. */
struct walked_region {
    wtime_region_stats stats;
    bool is_wrapped;
};

/* Likewise for wtime_trace_walk(). */
struct walked_event {
    wtime_trace_event event;
    uint32_t path_number;
    uint32_t polls; /* 0 unless it is a run of failed polls */
};

#endif

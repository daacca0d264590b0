/* The process's tree of call paths, and the walk over a copy of it. */
#include "private_config.h"

#include <errno.h>
#include <stdlib.h>

#include "profile.h"

static struct table paths;
static struct path root;

struct path *wtimep_tree_child(struct path *parent, const char *name)
{
    parent = parent ? parent : &root;

    struct path *path = (struct path *)wtimep_table_find(&paths, parent, name);

    if (path || paths.count == MAX_PATHS)
        return path;
    path = (struct path *)wtimep_table_add(&paths, parent, name, sizeof *path);
    if (path) {
        path->number = (uint32_t)paths.count - 1;
        path->parent = parent;
        *(parent->last_child ? &parent->last_child->sibling : &parent->first_child) = path;
        parent->last_child = path;
    }
    return path;
}

/* The next path in the order of a walk, and its depth. */
static struct path *next_path(const struct path *path, int *depth)
{
    if (path->first_child) {
        ++*depth;
        return path->first_child;
    }
    for (; path->parent && !path->sibling; path = path->parent)
        --*depth;
    return path->sibling;
}

void wtimep_tree_clear(void)
{
    int depth = 0;

    for (struct path *path = &root; path; path = next_path(path, &depth))
        path->ended = (struct tally){0};
}

const char **wtimep_tree_names(size_t *count)
{
    const char **names = malloc((paths.count + 1) * sizeof *names);
    int depth = 0;

    for (const struct path *path = &root; names && (path = next_path(path, &depth));)
        names[path->number] = path->entry.name;
    *count = paths.count;
    return names;
}

static wtime_region_stats describe(const struct path *path, int depth)
{
    const struct tally *sum = &path->sum;
    int64_t self_ns = sum->total_ns;

    for (const struct path *child = path->first_child; child; child = child->sibling)
        self_ns -= child->sum.total_ns;
    return (wtime_region_stats){.name = path->entry.name,
                                .depth = depth,
                                .count = (uint64_t)sum->count,
                                .open = (uint64_t)sum->open,
                                .total = {sum->total_ns},
                                /* A running thread's child may be read later than its parent. */
                                .self = {self_ns > 0 ? self_ns : 0},
                                .min = {sum->min_ns},
                                .mean = {sum->total_ns / sum->count},
                                .max = {sum->max_ns}};
}

/* Leaves out the paths without a call: just added by another thread, or from before a fork. */
static size_t copy_tree(wtime_region_stats *regions)
{
    size_t count = 0;
    int depth = -1, deepest_allowed = 0;

    for (struct path *path = &root; path; path = next_path(path, &depth))
        path->sum = path->ended;
    wtimep_threads_sum();
    for (const struct path *path = &root; (path = next_path(path, &depth));) {
        if (depth > deepest_allowed)
            continue;
        if (path->sum.count)
            regions[count++] = describe(path, depth);
        deepest_allowed = depth + (path->sum.count != 0);
    }
    return count;
}

int wtime_profile_walk(int (*visit)(const wtime_region_stats *region, void *context), void *context)
{
    wtimep_profile_lock();

    wtime_region_stats *regions = malloc((paths.count + 1) * sizeof *regions);
    const size_t count = regions ? copy_tree(regions) : 0;
    int result = regions ? 0 : ENOMEM;

    wtimep_profile_unlock();
    for (size_t i = 0; i < count && !result; i++)
        result = visit(&regions[i], context);
    free(regions);
    return result;
}

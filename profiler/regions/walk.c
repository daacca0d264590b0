/* Reading the profile. Nothing here allocates, so it works when memory is full. */
#include "private_config.h"

#include <string.h>

#include "nodes.h"

/* The visitor runs without the lock, on so many paths at a time. */
enum { BATCH = 32 };

static const struct tally *sum_of(const struct path *path)
{
    return &((const struct process_path *)path)->sum;
}

static struct walked_region describe(const struct path *path)
{
    const struct tally *sum = sum_of(path);
    int64_t self_ns = sum->total_ns;

    for (const struct path *child = path->first_child; child; child = child->sibling)
        self_ns -= sum_of(child)->total_ns;
    return (struct walked_region){
        .stats = {.name = path->name,
                  .depth = path->level - 1,
                  .count = (uint64_t)sum->count,
                  .open = (uint64_t)sum->open,
                  .total = {sum->total_ns},
                  /* A running thread's child may be read later than its parent. */
                  .self = {self_ns > 0 ? self_ns : 0},
                  .min = {sum->min_ns},
                  .mean = {sum->total_ns / sum->count},
                  .max = {sum->max_ns}},
        .is_wrapped = path->is_wrapped};
}

static void sum_all_paths(void)
{
    for (struct path *path = wtimep_tree_next(wtimep_paths_root()); path;
         path = wtimep_tree_next(path)) {
        struct process_path *own = (struct process_path *)path;

        own->sum = *wtimep_paths_ended(own);
    }
    wtimep_threads_sum();
}

/* Leaves out the paths without a call: just added by another thread, or from before a fork. */
int wtime_profile_walk(int (*visit)(const wtime_region_stats *region, void *context), void *context)
{
    const struct path *path = wtimep_paths_root();
    int result = 0, deepest_allowed = 1;

    while (path && !result) {
        struct walked_region batch[BATCH];
        size_t count = 0;

        wtimep_lock(PROFILE_LOCK);
        if (!path->parent)
            sum_all_paths();
        while (count < BATCH && (path = wtimep_tree_next(path))) {
            if (path->level > deepest_allowed)
                continue;
            if (sum_of(path)->count)
                batch[count++] = describe(path);
            deepest_allowed = path->level + (sum_of(path)->count != 0);
        }
        wtimep_unlock(PROFILE_LOCK);
        for (size_t i = 0; i < count && !result; i++)
            result = visit(&batch[i].stats, context);
    }
    return result;
}

/* The best of several rounds, on a thread record that no report sees. */
wtime_span wtimep_region_overhead(void)
{
    enum { ROUNDS = 8, CALLS = 256 };
    /* Under the lock. They are too large for the stack of a fiber or a signal handler. */
    static struct thread thread;
    static struct {
        struct node node;
        char name[sizeof "overhead"];
    } probe;
    int64_t best_ns = INT64_MAX;

    wtimep_lock(PROFILE_LOCK);
    strcpy(probe.name, "overhead");
    thread.guess = &probe.node.after;
    thread.copy_due_ns = INT64_MAX;
    probe.node.after = &probe.node;
    for (int round = 0; round < ROUNDS; round++) {
        const wtime_instant start = wtime_now();

        for (int call = 0; call < CALLS; call++)
            wtimep_region_time_unobserved(&thread, "overhead");

        const int64_t ns = wtime_diff(start, wtime_now()).ns;

        best_ns = ns < best_ns ? ns : best_ns;
    }
    wtimep_unlock(PROFILE_LOCK);
    return wtime_span_from_ns((best_ns + CALLS / 2) / CALLS);
}

void wtime_profile_summarize(wtime_profile_summary *summary, size_t size)
{
    wtime_profile_summary all = {.overhead = wtimep_region_overhead()};

    wtimep_threads_summarize(&all);
    memset(summary, 0, size);
    memcpy(summary, &all, size < sizeof all ? size : sizeof all);
}

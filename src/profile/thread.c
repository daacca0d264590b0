/* The threads of the profile: their start and end, and reading them while they run. */
#include "private_config.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "trace.h"

/* All under the lock. */
static struct thread *live;
static uint64_t thread_count;
static int64_t ended_losses[LOSSES];

struct thread *wtimep_thread_start(enum loss otherwise)
{
    const int saved_errno = errno;
    struct thread *thread = calloc(1, sizeof *thread);

    wtimep_profile_lock();
    wtimep_environment_read();
    if (thread && wtimep_thread_attach(thread)) {
        thread->frames[0].node = &thread->root;
        thread->guess = &thread->root.first;
        thread->number = thread_count++;
        thread->link = &live;
        thread->next = live;
        if (live)
            live->link = &thread->next;
        live = thread;
    } else {
        free(thread);
        thread = NULL;
        ended_losses[otherwise]++;
    }
    wtimep_profile_unlock();
    errno = saved_errno;
    return thread;
}

struct node *wtimep_thread_add_node(struct thread *thread, const char *name)
{
    const int saved_errno = errno;
    const struct node *parent = thread->frames[thread->depth].node;
    struct node *node = NULL;

    wtimep_profile_lock();

    struct path *path = wtimep_tree_child(parent->path, name);

    if (path)
        node = (struct node *)wtimep_table_add(&thread->nodes, parent, name, sizeof *node);
    if (node) {
        node->path = path;
        node->path_number = path->number;
    } else {
        wide_add(&thread->losses[NO_ROOM], 1);
    }
    wtimep_profile_unlock();
    errno = saved_errno;
    return node;
}

static struct node *next_node(const struct thread *thread, const struct node *node)
{
    return (struct node *)wtimep_table_next(&thread->nodes, node ? &node->entry : NULL);
}

/* False if the node's thread changed it meanwhile. */
static bool try_to_read(struct node *node, struct tally *tally)
{
    /* First, or a reader that is preempted would add its own delay to a call that has ended. */
    const int64_t now_ns = wtime_now().ns;
    const unsigned version = atomic_load_explicit(&node->version, memory_order_acquire);
    const int64_t start_ns = wide_load(&node->start_ns, memory_order_acquire);

    *tally = (struct tally){.count = wide_load(&node->count, memory_order_acquire),
                            .total_ns = wide_load(&node->total_ns, memory_order_acquire),
                            .min_ns = wide_load(&node->min_ns, memory_order_acquire),
                            .max_ns = wide_load(&node->max_ns, memory_order_acquire)};
    if (version % NODE_PHASES == NODE_CLOSING ||
        version != atomic_load_explicit(&node->version, memory_order_relaxed))
        return false;
    if (version % NODE_PHASES == NODE_OPEN) {
        const int64_t ns = now_ns > start_ns ? now_ns - start_ns : 0;

        tally_add(tally, &(struct tally){1, 1, ns, ns, ns});
    }
    return true;
}

/* A thread that was killed halfway through closing a region is not waited for without end. */
static struct tally read_node(struct node *node)
{
    const int spins = 100;
    const int64_t patience_ns = 1000000000;
    struct tally tally;

    for (int spin = 0; spin < spins; spin++)
        if (try_to_read(node, &tally))
            return tally;
    for (const wtime_instant start = wtime_now();
         !try_to_read(node, &tally) && wtime_diff(start, wtime_now()).ns < patience_ns;)
        wtimep_profile_yield();
    return tally;
}

void wtimep_threads_sum(void)
{
    for (const struct thread *thread = live; thread; thread = thread->next) {
        for (struct node *node = NULL; (node = next_node(thread, node));) {
            const struct tally tally = read_node(node);

            tally_add(&node->path->sum, &tally);
        }
    }
}

static void discard(struct thread *thread)
{
    *thread->link = thread->next;
    if (thread->next)
        thread->next->link = thread->link;
    wtimep_table_free(&thread->nodes);
    free(thread);
}

void wtimep_at_thread_end(struct thread *thread)
{
    wtimep_region_close_all(thread);
    wtimep_profile_lock();
    for (struct node *node = NULL; (node = next_node(thread, node));) {
        const struct tally tally = read_node(node);

        tally_add(&node->path->ended, &tally);
    }
    for (int loss = 0; loss < LOSSES; loss++)
        ended_losses[loss] += wide_own(&thread->losses[loss]);
    wtimep_trace_retire(thread);
    discard(thread);
    wtimep_profile_unlock();
}

/* The child's profile starts at the fork, with the regions that were open on its one thread. */
void wtimep_at_fork_child(struct thread *thread)
{
    const int64_t now_ns = wtime_now().ns;

    for (struct thread *other = live, *next; other; other = next) {
        next = other->next;
        if (other != thread)
            discard(other);
    }
    memset(ended_losses, 0, sizeof ended_losses);
    thread_count = thread != NULL;
    wtimep_tree_clear();
    if (thread) {
        thread->number = 0;
        thread->latest_ns = now_ns;
        memset(thread->losses, 0, sizeof thread->losses);
        for (struct node *node = NULL; (node = next_node(thread, node));) {
            wide_store(&node->start_ns, now_ns);
            wide_store(&node->count, 0);
            wide_store(&node->total_ns, 0);
            wide_store(&node->max_ns, 0);
        }
    }
    wtimep_trace_restart(thread);
}

void wtime_profile_summarize(wtime_profile_summary *summary, size_t size)
{
    wtime_profile_summary all = {.overhead = wtimep_region_overhead()};
    uint64_t *const counts[LOSSES] = {[UNBALANCED] = &all.unbalanced,
                                      [TOO_DEEP] = &all.too_deep,
                                      [NO_ROOM] = &all.no_room,
                                      [DROPPED] = &all.dropped};

    wtimep_profile_lock();
    all.threads = thread_count;
    for (int loss = 0; loss < LOSSES; loss++) {
        *counts[loss] = (uint64_t)ended_losses[loss];
        for (struct thread *thread = live; thread; thread = thread->next)
            *counts[loss] += (uint64_t)wide_load(&thread->losses[loss], memory_order_acquire);
    }
    wtimep_profile_unlock();
    memset(summary, 0, size);
    memcpy(summary, &all, size < sizeof all ? size : sizeof all);
}

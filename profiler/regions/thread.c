/* The threads of the profile: their start and end, and reading them while they run. */
#include "private_config.h"

#include <errno.h>
#include <string.h>

#include "own_files.h"
#include "trace.h"

/* All under the lock. The records of a parent's threads stay in the list, from `inherited` on:
 * to free them would make a fork as slow as the profile is large. */
static struct thread *live, *inherited;
static uint64_t thread_count;
static int64_t ended_losses[LOSSES];

static void enlist(struct thread *thread)
{
    thread->number = thread_count++;
    thread->link = &live;
    thread->next = live;
    if (live)
        live->link = &thread->next;
    live = thread;
}

static void delist(struct thread *thread)
{
    *thread->link = thread->next;
    if (thread->next)
        thread->next->link = thread->link;
}

struct thread *wtimep_thread_start(void)
{
    const int saved_errno = errno;
    struct arena arena = {0};
    struct thread *thread = wtimep_arena_allocate(&arena, sizeof *thread);

    wtimep_own_files_start();
    wtimep_profile_note_use();
    wtimep_lock(PROFILE_LOCK);
    if (thread && wtimep_platform_attach(thread)) {
        enlist(thread);
        thread->arena = arena;
        thread->frames[0].node = &thread->root;
        thread->guess = &thread->root.first;
        /* Each thread's marks begin far from all others'. */
        thread->last_mark = (size_t)(thread_count * GOLDEN_RATIO) | 1;
    } else {
        wtimep_arena_free(arena);
        thread = NULL;
        ended_losses[NO_ROOM]++;
    }
    wtimep_unlock(PROFILE_LOCK);
    errno = saved_errno;
    return thread;
}

struct node *wtimep_thread_add_node(struct thread *thread, const char *name, bool is_wrapped)
{
    const int saved_errno = errno;
    const struct node *parent = thread->frames[thread->depth].node;
    struct node *node = NULL;

    wtimep_lock(PROFILE_LOCK);

    struct process_path *path = wtimep_paths_child(parent->path, name, is_wrapped);

    if (path)
        node = wtimep_map_named(&thread->nodes, &thread->arena, parent_key(parent, is_wrapped),
                                name, sizeof *node, true);
    if (node) {
        node->path = path;
        node->path_number = path->number;
    } else {
        wide_add(&thread->losses[NO_ROOM], 1);
    }
    wtimep_unlock(PROFILE_LOCK);
    errno = saved_errno;
    return node;
}

void wtimep_threads_count_loss(enum loss loss)
{
    wtimep_lock(PROFILE_LOCK);
    ended_losses[loss]++;
    wtimep_unlock(PROFILE_LOCK);
}

/* Tries again only if the node's thread has meanwhile completed a begin or an end. The acquiring
 * loads pair with the stores in open_node() and count_call(). */
static void add_node_to(struct tally *sum, struct node *node)
{
    struct tally ended;
    int64_t open_ns;
    unsigned version;

    do {
        /* First, or a reader that is preempted would add its own delay to a call that has ended. */
        const int64_t now_ns = wtime_now().ns;

        version = atomic_load_explicit(&node->version, memory_order_acquire);

        struct sums *sums = sums_in_force(node, version);

        open_ns = now_ns - wide_load(&node->start_ns, memory_order_acquire);
        ended = (struct tally){.count = wide_load(&sums->count, memory_order_acquire),
                               .total_ns = wide_load(&sums->total_ns, memory_order_acquire),
                               .min_ns = wide_load(&sums->min_ns, memory_order_acquire),
                               .max_ns = wide_load(&sums->max_ns, memory_order_acquire)};
    } while (version != atomic_load_explicit(&node->version, memory_order_relaxed));
    wtimep_tally_add(sum, &ended);
    open_ns = open_ns > 0 ? open_ns : 0;
    if (version % 2)
        wtimep_tally_add(sum, &(struct tally){1, 1, open_ns, open_ns, open_ns});
}

void wtimep_threads_sum(void)
{
    for (const struct thread *thread = live; thread != inherited; thread = thread->next)
        EACH_VALUE (struct node, node, thread->nodes)
            add_node_to(&node->path->sum, node);
}

void wtimep_thread_end(struct thread *thread)
{
    for (; thread->depth || thread->untimed; wtimep_close_innermost(thread))
        wide_add(&thread->losses[UNBALANCED], 1);
    wtimep_lock(PROFILE_LOCK);
    EACH_VALUE (struct node, node, thread->nodes)
        add_node_to(wtimep_paths_ended(node->path), node);
    for (int loss = 0; loss < LOSSES; loss++)
        ended_losses[loss] += wide_own(&thread->losses[loss]);
    wtimep_trace_retire(thread);
    delist(thread);
    /* While signals are blocked, so that no handler finds a record that is gone. */
    if (thread == thread_current())
        wtimep_platform_attach(NULL);
    wtimep_unlock(PROFILE_LOCK);
    wtimep_arena_free(thread->arena);
}

/* The child's profile starts at the fork, with the regions that were open on its one thread. */
void wtimep_threads_restart(struct thread *thread)
{
    const size_t depth = thread ? thread->depth : 0, untimed = thread ? thread->untimed : 0;

    wtimep_lock(PROFILE_LOCK);
    if (thread)
        delist(thread);
    inherited = live;
    thread_count = 0;
    memset(ended_losses, 0, sizeof ended_losses);
    wtimep_paths_restart();
    wtimep_trace_restart();
    if (thread) {
        enlist(thread);
        thread->nodes = (struct map){0};
        memset(thread->losses, 0, sizeof thread->losses);
        memset(thread->shortcuts, 0, sizeof thread->shortcuts);
        thread->root.first = NULL;
        thread->guess = &thread->root.first;
        thread->chunk = NULL;
        thread->polls.event = NULL;
        thread->copy_due_ns = 0;
        thread->depth = thread->untimed = thread->slots = thread->credit = 0;
    }
    wtimep_unlock(PROFILE_LOCK);
    for (size_t i = 1; i <= depth; i++)
        wtimep_region_reopen(thread, thread->frames[i]);
    if (thread)
        thread->untimed += untimed;
}

void wtimep_threads_summarize(wtime_profile_summary *summary)
{
    uint64_t *const counts[LOSSES] = {[UNBALANCED] = &summary->unbalanced,
                                      [TOO_DEEP] = &summary->too_deep,
                                      [NO_ROOM] = &summary->no_room,
                                      [DROPPED] = &summary->dropped};

    wtimep_lock(PROFILE_LOCK);
    summary->threads = thread_count;
    for (int loss = 0; loss < LOSSES; loss++) {
        *counts[loss] = (uint64_t)ended_losses[loss];
        for (struct thread *thread = live; thread != inherited; thread = thread->next)
            *counts[loss] += (uint64_t)wide_load(&thread->losses[loss], memory_order_acquire);
    }
    wtimep_unlock(PROFILE_LOCK);
}

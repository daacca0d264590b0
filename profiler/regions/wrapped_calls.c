/* The MPI calls that wtime-run wraps join the tree and the trace, once the process uses either. */
#include "private_config.h"

#include "trace.h"

/* NULL, having counted it, if the call cannot be timed. */
ALWAYS_INLINE struct node *node_of_call(struct thread *thread, const char *name)
{
    struct node *parent = innermost(thread)->node;
    const uint64_t hash = ((uintptr_t)name ^ (uintptr_t)parent) * GOLDEN_RATIO;
    struct shortcut *shortcut = &thread->shortcuts[hash >> (64 - SHORTCUT_BITS)];

    if (UNLIKELY(shortcut->name != name || shortcut->parent != parent || thread->untimed)) {
        int64_t unused_ns;
        struct node *node = wtimep_find_node(thread, name, true, &unused_ns);

        if (!node) {
            thread->untimed--; /* the call has ended already */
            return NULL;
        }
        *shortcut = (struct shortcut){name, parent, node};
    }
    return shortcut->node;
}

/* Like begin_event(), for a run of one failed poll. */
static union slot *begin_polls(struct thread *thread, const struct node *node, int64_t start_ns,
                               int64_t end_ns)
{
    struct chunk *chunk = thread->chunk;
    const size_t used = atomic_load_explicit(&chunk->used, memory_order_relaxed);
    union slot *event = &chunk->slots[used];

    thread->credit--;
    event->path_and_gap = node->path_number << GAP_BITS | POLLS_GAP;
    atomic_store_explicit(&event->length, 1, memory_order_relaxed);
    event[1].start_ns = chunk->last_start_ns = start_ns;
    wide_store(&event[2].end_ns, end_ns);
    /* Pairs with the load of `used` in walk_chunk(). */
    atomic_store_explicit(&chunk->used, used + MAX_EVENT_SLOTS, memory_order_release);
    return event;
}

static bool join_polls(struct thread *thread, int64_t entry_ns, int64_t exit_ns)
{
    /* A longer gap is wide enough to see in a viewer, and is probably work. */
    const int64_t max_gap_ns = 1000000;
    const struct poll_run *run = &thread->polls;

    if (!run->event || run->parent != innermost(thread)->node || run->mark != thread->last_mark)
        return false;

    const uint32_t polls = atomic_load_explicit(&run->event->length, memory_order_relaxed);

    if (entry_ns - wide_own(&run->event[2].end_ns) >= max_gap_ns || polls == UINT32_MAX)
        return false;
    wide_store(&run->event[2].end_ns, exit_ns);
    atomic_store_explicit(&run->event->length, polls + 1, memory_order_relaxed);
    return true;
}

static void trace_call(struct thread *thread, const struct node *node, int64_t entry_ns,
                       int64_t exit_ns, bool is_failed_poll)
{
    if (is_failed_poll && join_polls(thread, entry_ns, exit_ns))
        return;
    thread->polls.event = NULL;
    if (!thread->credit && !wtimep_trace_extend(thread))
        return;
    if (is_failed_poll)
        thread->polls = (struct poll_run){begin_polls(thread, node, entry_ns, exit_ns),
                                          innermost(thread)->node, thread->last_mark};
    else
        end_event(thread, begin_event(thread, node, entry_ns), exit_ns - entry_ns, exit_ns);
}

int wtimep_region_add_call(const char *name, int64_t entry_ns, int64_t exit_ns, bool is_failed_poll)
{
    struct thread *thread = this_thread();

    if (!thread)
        return 0;

    struct node *node = node_of_call(thread, name);

    exit_ns = exit_ns > entry_ns ? exit_ns : entry_ns;
    thread->latest_ns = in_order(thread, exit_ns);
    if (node) {
        count_call(node, exit_ns - entry_ns);
        if (trace_is_on())
            trace_call(thread, node, entry_ns, exit_ns, is_failed_poll);
    }
    return (int)thread->number;
}

/* Each of these two stores its own part and then loads the other's, all in sequential consistency.
 * So at least one finds both, and the exchange lets only one make the call. */
static _Atomic(void (*)(void)) at_first_use;
static atomic_bool is_used;

void wtimep_profile_note_use(void)
{
    is_used = true;

    void (*const call)(void) = atomic_exchange(&at_first_use, NULL);

    if (call)
        call();
}

void wtimep_profile_on_first_use(void (*call)(void))
{
    at_first_use = call;
    if (is_used)
        wtimep_profile_note_use();
}

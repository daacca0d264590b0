/* The hot path: opening and closing a region on the calling thread.
 *
 * A program's name is known by its text, never by its address, which may be a buffer that is reused
 * or part of a library that is unloaded. Programs repeat themselves, so one comparison with the
 * region that came next last time usually finds the node, and only a wrong guess hashes.
 *
 * An end reads the clock behind a fence, so that the region's work is done by then. A begin does
 * not: that would cost a third of a read, only to keep out the last instructions before it.
 *
 * A signal handler may call exit() anywhere in here, and exit handlers may then use regions. The
 * signal fences keep the record usable at every step. */
#include "private_config.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "platform.h"
#include "region.h"
#include "thread.h"
#include "trace.h"

#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define COLD static __attribute__((noinline))
#define HOT static inline __attribute__((always_inline))

static _Atomic(const struct hooks *) installed_hooks;

HOT const char *name_of(const struct node *node)
{
    return (const char *)(node + 1);
}

HOT struct frame *innermost(struct thread *thread)
{
    return &thread->frames[thread->depth];
}

/* Whatever the CPU reorders, a thread's regions nest. */
HOT int64_t in_order(const struct thread *thread, int64_t read_ns)
{
    return read_ns > thread->latest_ns ? read_ns : thread->latest_ns;
}

/* The thread must have credit. trace.h has the layout. */
HOT union slot *begin_event(struct thread *thread, const struct node *node, int64_t start_ns)
{
    struct chunk *chunk = thread->chunk;
    size_t used = atomic_load_explicit(&chunk->used, memory_order_relaxed);
    union slot *event = &chunk->slots[used++];
    uint64_t gap_ns = (uint64_t)(start_ns - chunk->last_start_ns);

    thread->credit--;
    if (gap_ns >= POLLS_GAP) {
        gap_ns = LONG_GAP;
        chunk->slots[used++].start_ns = start_ns;
    }
    event->path_and_gap = node->path_number << GAP_BITS | (uint32_t)gap_ns;
    atomic_store_explicit(&event->length, 0, memory_order_relaxed);
    /* Pairs with the load of `used` in walk_chunk(). */
    atomic_store_explicit(&chunk->used, used, memory_order_release);
    chunk->last_start_ns = start_ns;
    return event;
}

/* Likewise, for a run of one failed poll. */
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

/* The store pairs with the load in end_ns_of(). */
HOT void end_event(struct thread *thread, union slot *event, int64_t ns, int64_t end_ns)
{
    if ((uint64_t)ns < LONG_CALL - 1)
        atomic_store_explicit(&event->length, (uint32_t)ns + 1, memory_order_release);
    else
        wtimep_trace_end_long_call(thread, event, end_ns);
}

HOT struct frame *open_node(struct thread *thread, struct node *node, size_t mark, int64_t now_ns,
                            bool may_trace)
{
    const size_t depth = thread->depth + 1;
    const unsigned version = atomic_load_explicit(&node->version, memory_order_relaxed);
    struct frame *frame = &thread->frames[depth];

    *frame = (struct frame){.node = node, .mark = mark};
    /* Pairs with an exit handler on this thread, which may read the depth and then the frame. */
    atomic_signal_fence(memory_order_release);
    thread->depth = depth;
    thread->guess = &node->first;
    thread->latest_ns = now_ns;
    wide_store(&node->start_ns, now_ns);
    /* Pairs with the first load of the version in add_node_to(). */
    atomic_store_explicit(&node->version, version | 1, memory_order_release);
    if (may_trace && trace_is_on() && (thread->credit || wtimep_trace_extend(thread)))
        frame->event = begin_event(thread, node, now_ns);
    return frame;
}

/* Regions inside a hook are timed, but call no hooks. */
COLD void call_hook(struct thread *thread, wtime_region_hook *hook, void *context,
                    const struct node *node)
{
    const int saved_errno = errno;

    thread->in_hook = true;
    if (hook)
        hook(node->path->path.name, context);
    thread->in_hook = false;
    errno = saved_errno;
}

/* Returns the time afterwards. */
COLD int64_t remind(struct thread *thread, int64_t now_ns)
{
    thread->reminder_ns = thread->remind(now_ns);
    return wtime_now().ns;
}

static void close_innermost(struct thread *thread);

COLD void after_close(struct thread *thread, const struct frame *frame)
{
    const bool ends_parent = frame->ends_parent; /* a region in the hook would reuse the frame */

    if (frame->hooks)
        call_hook(thread, frame->hooks->end, frame->hooks->context, frame->node);
    if (ends_parent && thread->depth)
        close_innermost(thread);
    if (thread->latest_ns >= thread->reminder_ns)
        remind(thread, thread->latest_ns);
}

/* Puts one more call in force, and leaves the version even. The store of the version pairs with its
 * first load in add_node_to(), and those of the sums with the loads that precede its second. */
HOT void count_call(struct node *node, int64_t ns)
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

/* What needs no stamp comes before the read, where it overlaps the region's last instructions.
 * After the fence it would add an eighth to a region's cost. */
HOT void close_node(struct thread *thread)
{
    const struct frame *frame = &thread->frames[thread->depth--];
    struct node *node = frame->node;

    thread->guess = &node->after;

    const int64_t now_ns = wtime_now().ns, ns = now_ns - wide_own(&node->start_ns);

    thread->latest_ns = now_ns;
    count_call(node, ns);
    if (frame->event)
        end_event(thread, frame->event, ns, now_ns);
    if (UNLIKELY(frame->hooks || frame->ends_parent || now_ns >= thread->reminder_ns))
        after_close(thread, frame);
}

static void close_innermost(struct thread *thread)
{
    if (thread->untimed)
        thread->untimed--;
    else
        close_node(thread);
}

/* NULL if the region cannot be timed, in which case it is now open as an untimed one. */
COLD struct node *find_node(struct thread *thread, const char *name, bool is_wrapped,
                            int64_t *now_ns)
{
    struct node *node = NULL;

    if (thread->depth == WTIME_REGION_MAX_DEPTH || thread->untimed) {
        wide_add(&thread->losses[thread->depth == WTIME_REGION_MAX_DEPTH ? TOO_DEEP : NO_ROOM], 1);
    } else {
        const void *key = parent_key(innermost(thread)->node, is_wrapped);

        node = wtimep_map_named(&thread->nodes, NULL, key, name, sizeof *node, false);
        if (!node) {
            node = wtimep_thread_add_node(thread, name, is_wrapped);
            *now_ns = wtime_now().ns; /* the allocation is no part of the region */
        }
    }
    thread->untimed += !node;
    return node;
}

/* A timed region's mark is odd, and no other region has it, on this thread or another. So an end
 * that comes late, or on the wrong thread, finds nothing to close. An untimed region's mark is
 * twice its place among the untimed. */
HOT size_t enter(struct thread *thread, const char *name, bool observed)
{
    /* First, so that the CPU finds the node while it waits for the counter. */
    int64_t read_ns = wtime_now_unordered().ns;
    struct node *node = *thread->guess;

    if (UNLIKELY(read_ns >= thread->reminder_ns))
        read_ns = remind(thread, read_ns);
    if (UNLIKELY(!node || thread->untimed || strcmp(name_of(node), name) != 0)) {
        node = find_node(thread, name, false, &read_ns);
        if (!node)
            return 2 * thread->untimed;
        *thread->guess = node;
    }

    const size_t mark = thread->last_mark += 2;
    struct frame *frame = open_node(thread, node, mark, in_order(thread, read_ns), observed);
    /* Pairs with the store in wtime_region_hooks(). */
    const struct hooks *hooks = atomic_load_explicit(&installed_hooks, memory_order_acquire);

    if (UNLIKELY(hooks) && observed && !thread->in_hook) {
        frame->hooks = hooks;
        call_hook(thread, hooks->begin, hooks->context, node);
    }
    return mark;
}

size_t wtimep_region_open(const char *name, struct thread *thread)
{
    return enter(thread, name ? name : "(null)", true);
}

/* NULL, having counted it, if the call cannot be timed. */
HOT struct node *node_of_call(struct thread *thread, const char *name)
{
    struct node *parent = innermost(thread)->node;
    const uint64_t hash = ((uintptr_t)name ^ (uintptr_t)parent) * GOLDEN_RATIO;
    struct shortcut *shortcut = &thread->shortcuts[hash >> (64 - SHORTCUT_BITS)];

    if (UNLIKELY(shortcut->name != name || shortcut->parent != parent || thread->untimed)) {
        int64_t unused_ns;
        struct node *node = find_node(thread, name, true, &unused_ns);

        if (!node) {
            thread->untimed--; /* the call has ended already */
            return NULL;
        }
        *shortcut = (struct shortcut){name, parent, node};
    }
    return shortcut->node;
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

int wtimep_region_count_call(struct thread *thread, const char *name, int64_t entry_ns,
                             int64_t exit_ns, bool is_failed_poll)
{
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

static void watch_threads(void);

/* Closes the region at `depth`, which counts untimed ones too, and any left open inside it. A depth
 * of 0 is an end that matches no open region. */
COLD void unwind(struct thread *thread, size_t depth)
{
    if (!thread) {
        watch_threads();
        wtimep_threads_count_loss(UNBALANCED);
        return;
    }
    wide_add(&thread->losses[UNBALANCED],
             depth ? (int64_t)(thread->depth + thread->untimed - depth) : 1);
    while (depth && thread->depth + thread->untimed >= depth)
        close_innermost(thread);
}

/* The depth of the innermost timed region with that mark, or 0. */
static size_t depth_of_mark(const struct thread *thread, size_t mark)
{
    size_t depth = thread ? thread->depth : 0;

    while (depth && thread->frames[depth].mark != mark)
        depth--;
    return depth;
}

/* The depth of the innermost open region of that name, or 0. Untimed ones match any name. */
COLD size_t depth_of_name(const struct thread *thread, const char *name)
{
    size_t depth = thread ? thread->depth + thread->untimed : 0;

    while (depth && name && !thread->untimed &&
           strcmp(name_of(thread->frames[depth].node), name) != 0)
        depth--;
    return depth;
}

/* When a scope on the thread's stack ends, whatever is still open inside it was forgotten, jumped
 * out of or suspended, and is closed too. A guard elsewhere belongs to a coroutine or a fiber, and
 * the regions inside its own belong to whoever ran meanwhile. It waits for them to end. */
COLD void leave_out_of_turn(struct thread *thread, const size_t *mark)
{
    const int saved_errno = errno;
    size_t depth = 0;

    if (*mark % 2)
        depth = depth_of_mark(thread, *mark);
    else if (thread && *mark / 2 <= thread->untimed)
        depth = thread->depth + *mark / 2;
    if (depth && depth < thread->depth && !wtimep_is_on_thread_stack(mark)) {
        thread->frames[depth + 1].ends_parent = true;
        depth = 0;
    }
    unwind(thread, depth);
    errno = saved_errno;
}

void wtime_region_leave(const size_t *mark)
{
    struct thread *thread = thread_current();

    if (UNLIKELY(!*mark))
        return;
    if (UNLIKELY(!thread || *mark != innermost(thread)->mark || thread->untimed))
        leave_out_of_turn(thread, mark);
    else
        close_node(thread);
}

void wtime_region_end(const char *name)
{
    struct thread *thread = thread_current();

    if (UNLIKELY(!thread || !thread->depth || thread->untimed ||
                 (name && strcmp(name_of(innermost(thread)->node), name) != 0)))
        unwind(thread, depth_of_name(thread, name));
    else
        close_node(thread);
}

static void end_thread(struct thread *thread)
{
    for (; thread->depth || thread->untimed; close_innermost(thread))
        wide_add(&thread->losses[UNBALANCED], 1);
    wtimep_thread_retire(thread);
}

/* The child's profile starts at the fork, with the regions that were open on its one thread. */
static void restart_in_child(struct thread *thread)
{
    const size_t depth = thread ? thread->depth : 0, untimed = thread ? thread->untimed : 0;

    wtimep_threads_restart(thread);
    for (size_t i = 1; i <= depth; i++) {
        const struct frame old = thread->frames[i];
        const struct path *path = &old.node->path->path;
        int64_t now_ns = 0;
        struct node *node = find_node(thread, path->name, path->is_wrapped, &now_ns);

        if (node) {
            struct frame *frame = open_node(thread, node, old.mark, now_ns, true);

            frame->hooks = old.hooks;
            frame->ends_parent = old.ends_parent;
        }
    }
    if (thread)
        thread->untimed += untimed;
}

static void watch_threads(void)
{
    wtimep_lock(PROFILE_LOCK);
    wtimep_platform_notify(end_thread, restart_in_child);
    wtimep_unlock(PROFILE_LOCK);
}

struct thread *wtimep_region_start_thread(region_reminder *reminder)
{
    watch_threads();
    wtimep_profile_note_use();

    struct thread *thread = wtimep_thread_start();

    if (thread)
        thread->remind = reminder;
    return thread;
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

int wtime_region_hooks(wtime_region_hook *begin, wtime_region_hook *end, void *context)
{
    static const struct hooks *newest; /* none is ever freed: an open region may refer to it */
    struct hooks *hooks = NULL;

    if ((begin || end) && !(hooks = malloc(sizeof *hooks)))
        return ENOMEM;
    wtimep_lock(PROFILE_LOCK);
    if (hooks) {
        *hooks = (struct hooks){begin, end, context, newest};
        newest = hooks;
    }
    atomic_store(&installed_hooks, hooks);
    wtimep_unlock(PROFILE_LOCK);
    return 0;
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
    thread.reminder_ns = INT64_MAX;
    probe.node.after = &probe.node;
    for (int round = 0; round < ROUNDS; round++) {
        const wtime_instant start = wtime_now();

        for (int call = 0; call < CALLS; call++) {
            enter(&thread, "overhead", false);
            close_node(&thread);
        }

        const int64_t ns = wtime_diff(start, wtime_now()).ns;

        best_ns = ns < best_ns ? ns : best_ns;
    }
    wtimep_unlock(PROFILE_LOCK);
    return wtime_span_from_ns((best_ns + CALLS / 2) / CALLS);
}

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

#include <string.h>

#include "ending.h"
#include "trace.h"

#define COLD static __attribute__((noinline))

ALWAYS_INLINE struct frame *open_node(struct thread *thread, struct node *node, size_t mark,
                                      int64_t now_ns, bool may_trace)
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

/* Returns the time afterwards. */
COLD int64_t copy_if_due(struct thread *thread, int64_t now_ns)
{
    thread->copy_due_ns = wtimep_copy_if_due(now_ns);
    return wtime_now().ns;
}

COLD void after_close(struct thread *thread, const struct frame *frame)
{
    const bool ends_parent = frame->ends_parent; /* a region in the hook would reuse the frame */

    if (frame->hooks)
        wtimep_call_hook(thread, frame->hooks->end, frame->hooks->context, frame->node);
    if (ends_parent && thread->depth)
        wtimep_close_innermost(thread);
    if (thread->latest_ns >= thread->copy_due_ns)
        copy_if_due(thread, thread->latest_ns);
}

/* What needs no stamp comes before the read, where it overlaps the region's last instructions.
 * After the fence it would add an eighth to a region's cost. */
ALWAYS_INLINE void close_node(struct thread *thread)
{
    const struct frame *frame = &thread->frames[thread->depth--];
    struct node *node = frame->node;

    thread->guess = &node->after;

    const int64_t now_ns = wtime_now().ns, ns = now_ns - wide_own(&node->start_ns);

    thread->latest_ns = now_ns;
    count_call(node, ns);
    if (frame->event)
        end_event(thread, frame->event, ns, now_ns);
    if (UNLIKELY(frame->hooks || frame->ends_parent || now_ns >= thread->copy_due_ns))
        after_close(thread, frame);
}

void wtimep_close_innermost(struct thread *thread)
{
    if (thread->untimed)
        thread->untimed--;
    else
        close_node(thread);
}

__attribute__((noinline)) struct node *wtimep_find_node(struct thread *thread, const char *name,
                                                        bool is_wrapped, int64_t *now_ns)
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
ALWAYS_INLINE size_t enter(struct thread *thread, const char *name, bool observed)
{
    /* First, so that the CPU finds the node while it waits for the counter. */
    int64_t read_ns = wtime_now_unordered().ns;
    struct node *node = *thread->guess;

    if (UNLIKELY(read_ns >= thread->copy_due_ns))
        read_ns = copy_if_due(thread, read_ns);
    if (UNLIKELY(!node || thread->untimed || strcmp(name_of(node), name) != 0)) {
        node = wtimep_find_node(thread, name, false, &read_ns);
        if (!node)
            return 2 * thread->untimed;
        *thread->guess = node;
    }

    const size_t mark = thread->last_mark += 2;
    struct frame *frame = open_node(thread, node, mark, in_order(thread, read_ns), observed);
    /* Pairs with the store in wtime_region_hooks(). */
    const struct hooks *hooks = atomic_load_explicit(&wtimep_hooks, memory_order_acquire);

    if (UNLIKELY(hooks) && observed && !thread->in_hook) {
        frame->hooks = hooks;
        wtimep_call_hook(thread, hooks->begin, hooks->context, node);
    }
    return mark;
}

size_t wtime_region_enter(const char *name)
{
    struct thread *thread = this_thread();

    return thread ? enter(thread, name ? name : "(null)", true) : 0;
}

void wtime_region_begin(const char *name)
{
    wtime_region_enter(name);
}

void wtime_region_leave(const size_t *mark)
{
    struct thread *thread = thread_current();

    if (UNLIKELY(!*mark))
        return;
    if (UNLIKELY(!thread || *mark != innermost(thread)->mark || thread->untimed))
        wtimep_leave_out_of_turn(thread, mark);
    else
        close_node(thread);
}

void wtime_region_end(const char *name)
{
    struct thread *thread = thread_current();

    if (UNLIKELY(!thread || !thread->depth || thread->untimed ||
                 (name && strcmp(name_of(innermost(thread)->node), name) != 0)))
        wtimep_end_out_of_turn(thread, name);
    else
        close_node(thread);
}

void wtimep_region_reopen(struct thread *thread, struct frame old)
{
    const struct path *path = &old.node->path->path;
    int64_t now_ns = 0;
    struct node *node = wtimep_find_node(thread, path->name, path->is_wrapped, &now_ns);

    if (node) {
        struct frame *frame = open_node(thread, node, old.mark, now_ns, true);

        frame->hooks = old.hooks;
        frame->ends_parent = old.ends_parent;
    }
}

void wtimep_region_time_unobserved(struct thread *thread, const char *name)
{
    enter(thread, name, false);
    close_node(thread);
}

/* The hot path: opening and closing a region on the calling thread.
 *
 * A name is known by its text, never by its address, which may be a buffer that is reused or
 * part of a library that is unloaded. Programs repeat themselves, so one comparison with the
 * region that came next last time usually finds the node, and only a wrong guess hashes.
 *
 * An end reads the clock behind a fence, so that the region's work is done by then. A begin does
 * not: that would cost a third of a read, only to keep out the last instructions before it. */
#include "private_config.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "platform.h"
#include "trace.h"

#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define COLD static __attribute__((noinline))
#define HOT static inline __attribute__((always_inline))

static _Atomic(const struct hooks *) installed_hooks;

HOT const char *name_of(const struct node *node)
{
    return (const char *)(node + 1);
}

HOT void advance(struct node *node, unsigned phases)
{
    const unsigned version = atomic_load_explicit(&node->version, memory_order_relaxed);

    atomic_store_explicit(&node->version, version + phases, memory_order_release);
}

/* Regions inside a hook are timed, but call no hooks. */
COLD void call_hook(struct thread *thread, wtime_region_hook *hook, void *context,
                    const struct node *node)
{
    const int saved_errno = errno;

    thread->in_hook = true;
    if (hook)
        hook(node->path->entry.name, context);
    thread->in_hook = false;
    errno = saved_errno;
}

HOT struct frame *open_node(struct thread *thread, struct node *node, int64_t now_ns)
{
    struct frame *frame = &thread->frames[++thread->depth];

    *frame = (struct frame){.node = node};
    thread->guess = &node->first;
    thread->latest_ns = now_ns;
    wide_store(&node->start_ns, now_ns);
    advance(node, NODE_OPEN - NODE_CLOSED);
    return frame;
}

HOT void close_node(struct thread *thread, int64_t now_ns)
{
    const struct frame *frame = &thread->frames[thread->depth--];
    struct node *node = frame->node;
    const int64_t ns = now_ns - wide_own(&node->start_ns), count = wide_own(&node->count);

    thread->guess = &node->after;
    thread->latest_ns = now_ns;
    advance(node, NODE_CLOSING - NODE_OPEN);
    wide_store(&node->count, count + 1);
    wide_add(&node->total_ns, ns);
    if (UNLIKELY(ns < wide_own(&node->min_ns) || !count))
        wide_store(&node->min_ns, ns);
    if (UNLIKELY(ns > wide_own(&node->max_ns)))
        wide_store(&node->max_ns, ns);
    advance(node, NODE_PHASES - NODE_CLOSING);
    if (frame->event)
        event_end(thread, frame->event, ns, now_ns);
    if (UNLIKELY(frame->hooks))
        call_hook(thread, frame->hooks->end, frame->hooks->context, node);
}

/* NULL if the region cannot be timed. */
COLD struct node *find_node(struct thread *thread, const char *name, int64_t *now_ns)
{
    if (thread->depth == WTIME_REGION_MAX_DEPTH || thread->untimed) {
        wide_add(&thread->losses[thread->depth == WTIME_REGION_MAX_DEPTH ? TOO_DEEP : NO_ROOM], 1);
        return NULL;
    }

    struct node *node =
        (struct node *)wtimep_table_find(&thread->nodes, thread->frames[thread->depth].node, name);

    if (!node) {
        node = wtimep_thread_add_node(thread, name);
        *now_ns = wtime_now().ns; /* the allocation is no part of the region */
    }
    *thread->guess = node;
    return node;
}

HOT size_t enter(struct thread *thread, const char *name, bool observed)
{
    /* First, so that the CPU finds the node while it waits for the counter. */
    int64_t read_ns = wtime_now_unordered().ns;
    struct node *node = *thread->guess;

    if (UNLIKELY(!node || strcmp(name_of(node), name) != 0)) {
        node = find_node(thread, name, &read_ns);
        if (!node)
            return thread->depth + ++thread->untimed;
    }

    /* Whatever the CPU reorders, a thread's regions nest. */
    const int64_t now_ns = read_ns > thread->latest_ns ? read_ns : thread->latest_ns;
    struct frame *frame = open_node(thread, node, now_ns);

    if (!observed)
        return thread->depth;
    if (trace_is_on() && (thread->credit || wtimep_trace_extend(thread)))
        frame->event = event_begin(thread, node, now_ns);

    const struct hooks *hooks = atomic_load_explicit(&installed_hooks, memory_order_acquire);

    if (UNLIKELY(hooks) && !thread->in_hook) {
        frame->hooks = hooks;
        call_hook(thread, hooks->begin, hooks->context, node);
    }
    return thread->depth;
}

static void close_innermost(struct thread *thread)
{
    if (thread->untimed)
        thread->untimed--;
    else
        close_node(thread, wtime_now().ns);
}

/* Closes the region at depth `mark`, and any that were left open inside it. */
COLD void unwind(struct thread *thread, size_t mark)
{
    if (!thread && !(thread = wtimep_thread_start(UNBALANCED)))
        return;

    const size_t depth = thread->depth + thread->untimed;

    if (!mark || mark > depth) {
        wide_add(&thread->losses[UNBALANCED], 1);
        return;
    }
    wide_add(&thread->losses[UNBALANCED], (int64_t)(depth - mark));
    for (size_t open = depth; open >= mark; open--)
        close_innermost(thread);
}

/* The depth of the innermost open region of that name, or 0. Untimed ones match any name. */
COLD size_t mark_of(const struct thread *thread, const char *name)
{
    size_t mark = thread ? thread->depth + thread->untimed : 0;

    while (mark && name && !thread->untimed &&
           strcmp(name_of(thread->frames[mark].node), name) != 0)
        mark--;
    return mark;
}

HOT size_t enter_here(const char *name)
{
    struct thread *thread = thread_current();

    if (UNLIKELY(!thread) && !(thread = wtimep_thread_start(NO_ROOM)))
        return 0;
    return enter(thread, name ? name : "(null)", true);
}

size_t wtime_region_enter(const char *name)
{
    return enter_here(name);
}

void wtime_region_leave(const size_t *mark)
{
    const int64_t now_ns = wtime_now().ns;
    struct thread *thread = thread_current();

    if (UNLIKELY(!*mark))
        return;
    if (UNLIKELY(!thread || *mark != thread->depth || thread->untimed))
        unwind(thread, *mark);
    else
        close_node(thread, now_ns);
}

void wtime_region_begin(const char *name)
{
    enter_here(name);
}

void wtime_region_end(const char *name)
{
    struct thread *thread = thread_current();

    if (UNLIKELY(!thread || !thread->depth || thread->untimed ||
                 (name && strcmp(name_of(thread->frames[thread->depth].node), name) != 0)))
        unwind(thread, mark_of(thread, name));
    else
        close_node(thread, wtime_now().ns);
}

void wtimep_region_close_all(struct thread *thread)
{
    for (; thread->depth || thread->untimed; close_innermost(thread))
        wide_add(&thread->losses[UNBALANCED], 1);
}

int wtime_region_hooks(wtime_region_hook *begin, wtime_region_hook *end, void *context)
{
    static const struct hooks *newest; /* none is ever freed: an open region may refer to it */
    struct hooks *hooks = NULL;

    if ((begin || end) && !(hooks = malloc(sizeof *hooks)))
        return ENOMEM;
    wtimep_profile_lock();
    if (hooks) {
        *hooks = (struct hooks){begin, end, context, newest};
        newest = hooks;
    }
    atomic_store(&installed_hooks, hooks);
    wtimep_profile_unlock();
    return 0;
}

/* The best of several rounds, on a thread record that no report sees. */
wtime_span wtimep_region_overhead(void)
{
    enum { ROUNDS = 8, CALLS = 256 };
    struct {
        struct node node;
        char name[sizeof "overhead"];
    } probe = {.name = "overhead"};
    struct thread thread = {.guess = &probe.node.after};
    int64_t best_ns = INT64_MAX;

    probe.node.after = &probe.node;
    for (int round = 0; round < ROUNDS; round++) {
        const wtime_instant start = wtime_now();

        for (int call = 0; call < CALLS; call++) {
            enter(&thread, "overhead", false);
            close_node(&thread, wtime_now().ns);
        }

        const int64_t ns = wtime_diff(start, wtime_now()).ns;

        best_ns = ns < best_ns ? ns : best_ns;
    }
    return wtime_span_from_ns((best_ns + CALLS / 2) / CALLS);
}

/* Ends that do not match the innermost open region. */
#include "private_config.h"

#include <errno.h>
#include <string.h>

#include "nodes.h"

/* Closes the region at `depth`, which counts untimed ones too, and any left open inside it. A depth
 * of 0 is an end that matches no open region. */
static void unwind(struct thread *thread, size_t depth)
{
    if (!thread) {
        wtimep_threads_count_loss(UNBALANCED);
        return;
    }
    wide_add(&thread->losses[UNBALANCED],
             depth ? (int64_t)(thread->depth + thread->untimed - depth) : 1);
    while (depth && thread->depth + thread->untimed >= depth)
        wtimep_close_innermost(thread);
}

/* The depth of the innermost timed region with that mark, or 0. */
static size_t depth_of_mark(const struct thread *thread, size_t mark)
{
    size_t depth = thread ? thread->depth : 0;

    while (depth && thread->frames[depth].mark != mark)
        depth--;
    return depth;
}

/* Closes the innermost open region of that name. Untimed ones match any name. */
void wtimep_end_out_of_turn(struct thread *thread, const char *name)
{
    size_t depth = thread ? thread->depth + thread->untimed : 0;

    while (depth && name && !thread->untimed &&
           strcmp(name_of(thread->frames[depth].node), name) != 0)
        depth--;
    unwind(thread, depth);
}

/* When a scope on the thread's stack ends, whatever is still open inside it was forgotten, jumped
 * out of or suspended, and is closed too. A guard elsewhere belongs to a coroutine or a fiber, and
 * the regions inside its own belong to whoever ran meanwhile. It waits for them to end. */
void wtimep_leave_out_of_turn(struct thread *thread, const size_t *mark)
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

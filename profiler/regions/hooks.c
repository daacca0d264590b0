/* The program's own functions that see each region begin and end. */
#include "private_config.h"

#include <errno.h>
#include <stdlib.h>

#include "nodes.h"

_Atomic(const struct hooks *) wtimep_hooks;

/* Regions inside a hook are timed, but call no hooks. */
void wtimep_call_hook(struct thread *thread, wtime_region_hook *hook, void *context,
                      const struct node *node)
{
    const int saved_errno = errno;

    thread->in_hook = true;
    if (hook)
        hook(node->path->path.name, context);
    thread->in_hook = false;
    errno = saved_errno;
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
    atomic_store(&wtimep_hooks, hooks);
    wtimep_unlock(PROFILE_LOCK);
    return 0;
}

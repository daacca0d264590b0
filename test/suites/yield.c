/* Debian's MPICH spins while it waits, and its suite starts more ranks than most machines have
 * cores. Preloaded, this makes a rank give up its core whenever the network has nothing for it. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <sched.h>

static unsigned (*real_progress)(void *worker);

unsigned ucp_worker_progress(void *worker)
{
    if (!real_progress)
        *(void **)&real_progress = dlsym(RTLD_NEXT, "ucp_worker_progress");

    const unsigned events = real_progress(worker);

    if (events == 0)
        sched_yield();
    return events;
}

/* The suites start more ranks than most machines have cores, and a waiting rank spins. Preloaded,
 * this makes it sleep instead. Yielding is not enough: Linux charges a whole time slice for that.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <sched.h>
#include <unistd.h>

enum { POLLS_PER_NAP = 32, NAP_US = 500 };

/* Open MPI calls this after each idle poll, if it is told to. */
int sched_yield(void)
{
    static _Thread_local unsigned polls;

    if (++polls % POLLS_PER_NAP == 0)
        usleep(NAP_US);
    return 0;
}

/* Debian's MPICH polls UCX, and never yields. Python loads it where RTLD_NEXT does not look. */
unsigned ucp_worker_progress(void *worker)
{
    static unsigned (*real_progress)(void *worker);

    if (!real_progress)
        *(void **)&real_progress = dlsym(dlopen("libucp.so.0", RTLD_LAZY), "ucp_worker_progress");

    const unsigned events = real_progress(worker);

    if (events == 0)
        sched_yield();
    return events;
}

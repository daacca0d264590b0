/* The calls that begin a region. They stand here, above the profile, because a thread's first one
 * has to see to the reports that the environment asks for. */
#include "private_config.h"

#include <errno.h>
#include <wtime/profile.h>

#include "ending.h"
#include "own_files.h"
#include "platform.h"
#include "region.h"

__attribute__((noinline)) static struct thread *start_thread(void)
{
    const int saved_errno = errno;

    wtimep_own_files_start();

    struct thread *thread = wtimep_region_start_thread(wtimep_copy_if_due);

    errno = saved_errno;
    return thread;
}

static inline struct thread *this_thread(void)
{
    struct thread *thread = thread_current();

    return __builtin_expect(!thread, 0) ? start_thread() : thread;
}

size_t wtime_region_enter(const char *name)
{
    struct thread *thread = this_thread();

    return thread ? wtimep_region_open(name, thread) : 0;
}

void wtime_region_begin(const char *name)
{
    wtime_region_enter(name);
}

int wtimep_region_add_call(const char *name, int64_t entry_ns, int64_t exit_ns, bool is_failed_poll)
{
    struct thread *thread = this_thread();

    return thread ? wtimep_region_count_call(thread, name, entry_ns, exit_ns, is_failed_poll) : 0;
}

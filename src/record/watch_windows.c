/* Windows has no signal that ends a job, so only the exit is watched for. */
#include "private_config.h"

#include "base/output.h"
#include "profile/platform.h"
#include "watch.h"

static struct watch watch;

int wtimep_watch_start(const struct watch *wanted)
{
    watch = *wanted;
    return 0;
}

void wtimep_watch_this_thread(void)
{
}

void wtimep_watch_end(const char *partial)
{
    if (watch.write)
        watch.write(OCCASION_EXIT, partial);
}

void wtimep_watch_wait_for_ranks(wtime_instant began_writing)
{
    (void)began_writing;
}

void wtimep_watch_release_memory(void)
{
}

bool wtimep_watch_has_seen(int64_t date_ns)
{
    (void)date_ns;
    return false;
}

/* After the destructors of a program that is linked statically. */
__attribute__((destructor(101))) static void unload(void)
{
    if (watch.write && wtimep_lock_is_abandoned())
        wtimep_warn("no profile is written: a thread was killed while it updated it");
    else
        wtimep_watch_end(NULL);
}

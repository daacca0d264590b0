/* Windows has no signal that ends a job, and no preloaded library, so only the exit is watched. */
#include "private_config.h"

#include "base/warn.h"
#include "ending.h"
#include "platform.h"

static process_saver *save_process;

void wtimep_ending_watch_process(process_saver *save)
{
    save_process = save;
}

int64_t wtimep_copy_if_due(int64_t now_ns)
{
    (void)now_ns;
    return INT64_MAX;
}

/* After the destructors of a program that is linked statically. */
__attribute__((destructor(101))) static void unload(void)
{
    if (!save_process)
        return;
    if (wtimep_lock_is_abandoned()) {
        wtimep_warn("no profile is written: a thread was killed while it updated it");
        return;
    }
    wtimep_lock(OUTPUT_LOCK);
    save_process(OCCASION_EXIT, NULL);
    wtimep_unlock(OUTPUT_LOCK);
}

/* This is part of both preloaded libraries. */
#include "private_config.h"

#include <stdlib.h>
#include <wtime/profile.h>

#include "base/launcher.h"
#include "base/settings.h"
#include "base/warn.h"
#include "preload/timers.h"

static int stop_at_first(const wtime_region_stats *region, void *context)
{
    (void)region, (void)context;
    return 1;
}

/* These two variables look like wtime-run's options, but cover only the program's own regions. */
__attribute__((destructor)) static void name_unused_settings(void)
{
    static const char *const names[][2] = {{"WTIME_REPORT", "--report"},
                                           {"WTIME_TRACE", "--trace"}};

    if (!wtimep_timers_are_used() || wtimep_launcher_rank() != 0)
        return;
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (!wtimep_setting_off(getenv(names[i][0])) && !wtime_profile_walk(stop_at_first, NULL))
            wtimep_warn("%s had no effect, since the program has no regions of its own; for its "
                        "MPI calls, use wtime-run %s=FILE",
                        names[i][0], names[i][1]);
}

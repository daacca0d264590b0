/* libwtime-preload is timers.c, and this report at exit. */
#include "private_config.h"

#include "timers.h"

__attribute__((destructor)) static void report_use(void)
{
    if (wtimep_is_verbose() && !wtimep_global_seconds)
        wtimep_timers_report_use();
}

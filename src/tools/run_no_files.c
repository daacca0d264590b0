/* --report and --trace in a build that cannot write those files. */
#include "private_config.h"

#include "base/settings.h"
#include "run.h"

static void refuse_unless_off(const char *option, const char *value)
{
    if (!value || !wtimep_setting_off(value))
        refuse("--%s needs the profiler, and this wtime was configured with --disable-profiler",
               option);
}

void ask_for_report(const char *value)
{
    refuse_unless_off("report", value);
}

void ask_for_trace(const char *value)
{
    refuse_unless_off("trace", value);
}

bool pass_on_files(char **command)
{
    (void)command;
    return false;
}

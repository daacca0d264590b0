/* --report and --trace in a build that cannot write those files. */
#include "private_config.h"

#include "base/settings.h"
#include "run.h"

const char FILES_USAGE[] =
    "This wtime was configured without its profiler: --report and --trace.\n";

void ask_for_file(const char *option, const char *value)
{
    if (!*value || !wtimep_setting_off(value))
        refuse("%s needs the profiler, and this wtime was configured with --disable-profiler",
               option);
}

bool pass_on_files(char **command)
{
    (void)command;
    return false;
}

/* The part of <wtime/usage.h> that is the same everywhere. The rest is in the other files of this
 * folder. */
#include "private_config.h"

#include <wtime/usage.h>

int wtime_process_times(wtime_cpu_time *cpu, wtime_span *elapsed)
{
    const int cpu_error = wtime_process_cpu(cpu);
    const int elapsed_error = wtime_process_elapsed(elapsed);

    return cpu_error ? cpu_error : elapsed_error;
}

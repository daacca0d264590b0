/* POSIX has no way to ask for the age of a process. */
#include "private_config.h"

#include <errno.h>
#include <wtime/usage.h>

int wtime_process_elapsed(wtime_span *elapsed)
{
    elapsed->ns = 0;
    return ENOSYS;
}

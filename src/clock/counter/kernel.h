/* The kernel's opinion of a counter: kernel_distrust(NAME) is why it does not vouch for the
 * clocksource NAME, or NULL. Where the kernel gives no opinion, the lease's checks stand alone. */
#ifndef WTIME_KERNEL_INCLUDED
#define WTIME_KERNEL_INCLUDED

#include <stddef.h>

#if defined(__linux__)
#include "kernel_linux.h"
#elif defined(_WIN32)
#include "kernel_windows.h"
#else
static inline const char *kernel_distrust(const char *name)
{
    (void)name;
    return NULL;
}
#endif

#endif

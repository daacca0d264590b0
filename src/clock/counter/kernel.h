/* The kernel's opinion of a counter, which it knows as the clocksource `name`. */
#ifndef WTIME_KERNEL_INCLUDED
#define WTIME_KERNEL_INCLUDED

#include <stdbool.h>

/* Why the kernel does not vouch for the counter, or NULL. Only Linux gives an opinion; elsewhere
 * the counter is checked only against the OS clock. */
const char *wtimep_kernel_distrust(const char *name);

/* Linux only: whether the kernel keeps its own time with the counter. */
bool wtimep_kernel_uses(const char *name);

#endif

/* The high-resolution clock of Solaris and its kin. */
#include <stdbool.h>
#include <stdint.h>
#include <sys/time.h>

#define OS_NAME "gethrtime"

/* Where hrtime_t is a union, the cast does not compile, and so configure refuses the kind. */
static inline bool os_read(int64_t *ns)
{
    const hrtime_t now = gethrtime();

    *ns = (int64_t)now;
    return *ns >= 0;
}

/* The unit is 1 ns, but the step depends on the hardware and no call tells it. */
static inline int64_t os_claimed_resolution_ns(void)
{
    return 0;
}

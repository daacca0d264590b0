/* The age of the process. Linux gives its start in clock ticks since boot, rounded down. */
#include "private_config.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#include <wtime/usage.h>

enum { NAME_FIELD = 2, START_FIELD = 22 };

static int read_start_ticks(int64_t *ticks)
{
    char line[1024];
    const int descriptor = open("/proc/self/stat", O_RDONLY | O_CLOEXEC);

    if (descriptor < 0)
        return errno == ENOENT ? ENOSYS : errno;

    const ssize_t length = read(descriptor, line, sizeof line - 1);

    close(descriptor);
    line[length > 0 ? length : 0] = '\0';

    /* The program's name may itself hold blanks and parentheses. */
    const char *at = strrchr(line, ')');

    for (int field = NAME_FIELD; at && field < START_FIELD; field++)
        at = strchr(at + 1, ' ');
    /* Emulators that do not know the start say 0. */
    *ticks = at ? strtoll(at, NULL, 10) : 0;
    return *ticks ? 0 : ENOSYS;
}

int wtime_process_elapsed(wtime_span *elapsed)
{
    const int64_t hz = sysconf(_SC_CLK_TCK), second_ns = 1000000000;
    struct timespec now;
    int64_t ticks = 0;
    const int error = read_start_ticks(&ticks);

    elapsed->ns = 0;
    if (error)
        return error;
    if (clock_gettime(CLOCK_BOOTTIME, &now) != 0)
        return errno;
    elapsed->ns = (now.tv_sec - ticks / hz) * second_ns + now.tv_nsec - ticks % hz * second_ns / hz;
    return 0;
}

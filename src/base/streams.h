/* Writing to the program's standard output and error without harming the program. All of this is
 * safe in a signal handler. */
#ifndef WTIME_STREAMS_INCLUDED
#define WTIME_STREAMS_INCLUDED

#include <errno.h>
#include <stdbool.h>
#include <stddef.h>
#include <unistd.h>

/* A descriptor for what 1 or 2 was when this code was loaded, or -1. The program may have closed
 * it since, and got the number back for a file of its own. It is not to be closed. */
int wtimep_stream_original(int number);

/* These two are not there on Windows. The first keeps a duplicate of 1 or 2 for that case. */
struct stat;
void wtimep_stream_keep_original(int number);
bool wtimep_is_open_as(const struct stat *file, int descriptor);

/* Calls `work` so that a closed pipe or a file size limit fails a write, and does not kill. */
int wtimep_without_write_signals(int (*work)(void *context), void *context);

/* Returns 0 or an errno value. */
static inline int write_all(int descriptor, const char *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        const ssize_t written = write(descriptor, bytes + done, (unsigned)(size - done));

        if (written < 0 && errno != EINTR)
            return errno;
        done += written < 0 ? 0 : (size_t)written;
    }
    return 0;
}

#endif

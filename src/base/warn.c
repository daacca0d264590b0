#include "private_config.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "streams.h"
#include "warn.h"

static int write_line(void *line)
{
    return write_all(wtimep_stream_original(STDERR_FILENO), line, strlen(line));
}

void wtimep_warn(const char *format, ...)
{
    const int saved_errno = errno;
    char line[2048] = "wtime: ";
    size_t length = strlen(line);
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(line + length, sizeof line - length - 1, format, arguments);
    va_end(arguments);
    length = strlen(line);
    memcpy(line + length, "\n", 2);
    wtimep_without_write_signals(write_line, line);
    errno = saved_errno;
}

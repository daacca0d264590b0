#include "private_config.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "escape.h"
#include "safe_format.h"
#include "streams.h"
#include "warn.h"

static int write_line(void *line)
{
    return write_all(wtimep_stream_original(STDERR_FILENO), line, strlen(line));
}

void wtimep_warn_as(const char *tool, const char *format, va_list arguments)
{
    const int saved_errno = errno;
    char message[4096], line[sizeof message];
    char *text = line + wtimep_format(line, sizeof line, "%s: ", tool);

    wtimep_vformat(message, sizeof message, format, arguments);
    text = wtimep_escape(text, line + sizeof line - 2, &(const char *){message}, ESCAPE_CONTROLS);
    memcpy(text, "\n", 2);
    wtimep_without_write_signals(write_line, line);
    errno = saved_errno;
}

void wtimep_warn(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    wtimep_warn_as("wtime", format, arguments);
    va_end(arguments);
}

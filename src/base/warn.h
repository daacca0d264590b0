#ifndef WTIME_WARN_INCLUDED
#define WTIME_WARN_INCLUDED

#include <stdarg.h>

/* Prints "wtime: ", the message and a newline in one write, on the standard error that the process
 * started with. If descriptor 2 has since become a file of the program's, that is left alone.
 * Control characters are shown as escapes, and the conversions are those of safe_format.h. It is
 * safe in a signal handler, and keeps errno. */
void wtimep_warn(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Likewise, with the name of a tool in place of "wtime". */
void wtimep_warn_as(const char *tool, const char *format, va_list arguments);

#endif

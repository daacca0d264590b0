/* snprintf for signal handlers, where POSIX allows none of stdio. */
#ifndef WTIME_SAFE_FORMAT_INCLUDED
#define WTIME_SAFE_FORMAT_INCLUDED

#include <stdarg.h>
#include <stddef.h>

/* These know %s, %d, %u, %f and %%, with a width, a precision and the sizes l, ll and z, but no
 * flags. Any other conversion ends the text. They return its length, after cutting it to fit. */
size_t wtimep_format(char *text, size_t size, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
size_t wtimep_vformat(char *text, size_t size, const char *format, va_list arguments);

#endif

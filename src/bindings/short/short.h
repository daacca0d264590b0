/* wtime() and wtick() for a program that declares them itself, in C or as Fortran's `external`.
 *
 * They are in a static library, since a shared one must not export names that many benchmarks
 * define. Each has a file of its own, so that the linker takes only those that are still missing.
 * They are weak, so that a definition which the linker meets later is no error. They are hidden, so
 * that a user's shared library does not export them either. */
#ifndef WTIME_SHORT_INCLUDED
#define WTIME_SHORT_INCLUDED

#define WTIME_NO_SHORT_NAMES
#include <wtime.h>

#if defined(_WIN32) || defined(__CYGWIN__)
#define SHORT_NAME
#else
#define SHORT_NAME __attribute__((weak, visibility("hidden")))
#endif

SHORT_NAME double wtime(void), wtick(void), wtime_(void), wtick_(void);

#endif

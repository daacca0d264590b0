/* wtime() and wtick() for a program that declares them itself, in C, C++ or Fortran.
 *
 * They are in static libraries, since a shared one must not export names that many benchmarks
 * define. Each has a file of its own, so that the linker takes only those that are still missing.
 * They are weak, so that a definition which the linker meets later is no error. They are hidden, so
 * that a user's shared library does not export them either.
 *
 * The symbol wtime_ is a function in some benchmarks and a subroutine in others, and the linker
 * cannot tell which a program wants. So each meaning has a library that the user has to name. */
#ifndef WTIME_SHORT_INCLUDED
#define WTIME_SHORT_INCLUDED

#define WTIME_NO_SHORT_NAMES
#include <wtime.h>

#if defined(_WIN32) || defined(__CYGWIN__)
#define SHORT_NAME
#else
#define SHORT_NAME __attribute__((weak, visibility("hidden")))
#endif

#endif

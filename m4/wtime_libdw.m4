# WTIME_LIBDW: elfutils' libdw gives the report's call sites their names and lines. It is opened
# when a report is printed, and nothing is linked against it, so only its headers are needed here.
AC_DEFUN([WTIME_LIBDW], [
  wtime_libdw="no (there is no wtime-run --report)"
  AS_IF([test "$wtime_preload" = yes && test "$enable_profiler" = yes], [
    AC_CHECK_HEADER([elfutils/libdwfl.h], [wtime_libdw=yes],
      [wtime_libdw="no (libdw-dev or elfutils-devel is missing, so reports give no source lines)"])
  ])
  AM_CONDITIONAL([LIBDW], [test "$wtime_libdw" = yes])
])

# WTIME_PROFILER: --disable-profiler leaves out all of profiler/.
AC_DEFUN([WTIME_PROFILER], [
  AC_ARG_ENABLE([profiler], [AS_HELP_STRING([--disable-profiler],
    [leave out the regions, wtime-run --report and --trace, and wtime-report])],
    [], [enable_profiler=yes])
  AS_CASE([$enable_profiler], [yes | no], [],
    [AC_MSG_ERROR([--enable-profiler takes no value, but got '$enable_profiler'])])
  AS_IF([test "$enable_embedded" = yes], [enable_profiler=no])
  AC_SUBST([enable_profiler])
  AM_CONDITIONAL([PROFILER], [test "$enable_profiler" = yes])
])

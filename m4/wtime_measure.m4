# WTIME_MEASURE: what the measuring tools need of the system.
AC_DEFUN([WTIME_MEASURE], [
  AS_CASE([$host_os],
    [linux*], [wtime_elapsed=linux],
    [darwin* | freebsd*], [wtime_elapsed=bsd],
    [wtime_elapsed=none])
  # Descriptors find a thread's record almost as fast as static TLS, which can run out.
  WTIME_TRY_FLAG([WTIME_TLS_CFLAGS], [-mtls-dialect=gnu2])
  AC_SUBST([WTIME_TLS_CFLAGS])
  AM_CONDITIONAL([ELAPSED_LINUX], [test "$wtime_elapsed" = linux])
  AM_CONDITIONAL([ELAPSED_BSD], [test "$wtime_elapsed" = bsd])
])

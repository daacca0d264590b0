# WTIME_TRY_FLAG(VARIABLE, FLAG): appends FLAG to VARIABLE if a program links with it.
AC_DEFUN([WTIME_TRY_FLAG], [
  AC_MSG_CHECKING([whether $CC accepts $2])
  wtime_saved=$CFLAGS
  CFLAGS="$CFLAGS -Werror $2"
  AC_LINK_IFELSE([AC_LANG_SOURCE([int main(void) { return 0; }])],
    [AC_MSG_RESULT([yes]); $1="$$1 $2"], [AC_MSG_RESULT([no])])
  CFLAGS=$wtime_saved
])

# WTIME_TOOLCHAIN: our own flags. They go into WTIME_* variables, never into the user's.
AC_DEFUN([WTIME_TOOLCHAIN], [
  AH_TOP([/* A 32-bit time_t ends in 2038, or after 2^31 s of uptime. */
#ifndef _FILE_OFFSET_BITS
#define _FILE_OFFSET_BITS 64
#endif
#if !defined(_TIME_BITS) && _FILE_OFFSET_BITS == 64
#define _TIME_BITS 64
#endif])

  WTIME_TRY_FLAG([WTIME_CFLAGS], [-std=gnu11])
  WTIME_TRY_FLAG([WTIME_CFLAGS], [-Wall -Wextra])
  AS_CASE([$host_os], [mingw*], [
    wtime_windows=yes
    # On Win32, 64-bit division would make the DLL need libgcc's.
    WTIME_LDFLAGS="$WTIME_LDFLAGS -Wc,-static-libgcc"
  ], [
    wtime_windows=no
    WTIME_TRY_FLAG([WTIME_CFLAGS], [-fvisibility=hidden])
    # One jump less per call, and no lazy binding inside a timed call or a signal handler.
    WTIME_TRY_FLAG([WTIME_CFLAGS], [-fno-plt])
    WTIME_TRY_FLAG([WTIME_LDFLAGS], [-Wl,-z,now])
    WTIME_TRY_FLAG([WTIME_LDFLAGS], [-Wl,-Bsymbolic-functions])
    # The clock's state must outlive dlclose, or time could go back after the next dlopen.
    WTIME_TRY_FLAG([WTIME_LDFLAGS], [-Wl,-z,nodelete])
  ])
  # Tracking variables for a debugger would double the time to compile the 300 MPI wrappers.
  WTIME_TRY_FLAG([WRAP_CFLAGS], [-fno-var-tracking])
  # Joining a wrapper's neighbouring stores into vectors makes it slower.
  WTIME_TRY_FLAG([WRAP_CFLAGS], [-fno-tree-vectorize])
  AC_SUBST([WRAP_CFLAGS])
  AC_SUBST([WTIME_CFLAGS])
  AC_SUBST([WTIME_LDFLAGS])
  AM_CONDITIONAL([WINDOWS], [test "$wtime_windows" = yes])

  wtime_version_script=
  echo 'V { global: main; };' >conftest.map
  AS_IF([test "$wtime_windows" = no],
    [WTIME_TRY_FLAG([wtime_version_script], [-Wl,--version-script=conftest.map])])
  AM_CONDITIONAL([VERSION_SCRIPT], [test -n "$wtime_version_script"])

  WTIME_TRY_FLAG([PTHREAD_FLAGS], [-pthread])
  AC_SUBST([PTHREAD_FLAGS])

  AS_CASE([$enable_embedded:$enable_shared:$host_os],
    [yes:*], [wtime_preload="no (embedded)"],
    [*:no:*], [wtime_preload="no (needs shared libraries)"],
    [*:mingw* | *:cygwin* | *:darwin*], [wtime_preload="no (needs LD_PRELOAD)"],
    [wtime_preload=yes])
  AM_CONDITIONAL([PRELOAD], [test "$wtime_preload" = yes])
])

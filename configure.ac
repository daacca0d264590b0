AC_PREREQ([2.69])
AC_INIT([wtime], [1.2.0])
AC_CONFIG_SRCDIR([include/wtime.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AC_REQUIRE_AUX_FILE([tap-driver.sh])
AC_CANONICAL_HOST
AM_INIT_AUTOMAKE([1.14 foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_USE_SYSTEM_EXTENSIONS
AC_PROG_CXX
AC_PROG_AWK
WTIME_MOVABLE
dnl Position-independent archives can be linked into a shared library or a plug-in.
LT_INIT([win32-dll pic-only])

WTIME_EMBED
WTIME_TOOLCHAIN
WTIME_TIMER
WTIME_MEASURE
WTIME_MPI
WTIME_PROFILER
WTIME_LIBDW
WTIME_FORTRAN
WTIME_TESTS

AH_VERBATIM([0], [#ifndef WTIME_PRIVATE_CONFIG_INCLUDED
#define WTIME_PRIVATE_CONFIG_INCLUDED])
AH_BOTTOM([#include <wtime/config.h>
#endif])
AC_CONFIG_HEADERS([src/private_config.h])
AC_CONFIG_FILES([Makefile include/wtime/config.h wtime.pc:src/wtime.pc.in
                 wtime-f77.pc:src/bindings/short/wtime-f77.pc.in
                 wtime-nas.pc:src/bindings/short/wtime-nas.pc.in
                 wtime-preload.pc:src/preload/wtime-preload.pc.in])
AC_OUTPUT

cat <<EOF

wtime $PACKAGE_VERSION for $host
  timer kind     $WTIME_KIND
  OS clock       $wtime_os
  counter        $wtime_counter
  libraries      shared: $enable_shared, static: $enable_static
  embedded       $enable_embedded${WTIME_SYMBOL_PREFIX:+, with the prefix $WTIME_SYMBOL_PREFIX}
  MPI drop-in    $wtime_preload
  libwtime-mpi   $wtime_mpi
  profiler       $enable_profiler
  libdw          $wtime_libdw
  Fortran        $wtime_fortran
  Check          $wtime_check
  prefix         $prefix
EOF

# WTIME_MPI_FLAGS: what $MPICC adds to a command line. Automake has one compiler for all targets,
# so $CC is given these flags. A wrapper with no -show, such as Cray's, has to be $CC as well.
AC_DEFUN([WTIME_MPI_FLAGS], [
  for wtime_flag in `$MPICC -show 2>&AS_MESSAGE_LOG_FD`; do
    wtime_flag=`AS_ECHO(["$wtime_flag"]) | tr -d '\042'`
    AS_CASE([$wtime_flag], [-I* | -D* | -pthread], [MPI_CPPFLAGS="$MPI_CPPFLAGS $wtime_flag"])
    AS_CASE([$wtime_flag], [-L* | -l* | -Wl,* | -pthread], [MPI_LIBS="$MPI_LIBS $wtime_flag"],
      [-Xlinker], [wtime_for_linker=yes; continue],
      [AS_IF([test "$wtime_for_linker" = yes], [MPI_LIBS="$MPI_LIBS -Wl,$wtime_flag"])])
    wtime_for_linker=no
  done
])

AC_DEFUN([WTIME_MPI_PROBE], [
  AC_MSG_CHECKING([for MPI 3 through $MPICC])
  WTIME_MPI_FLAGS
  wtime_saved_cppflags=$CPPFLAGS wtime_saved_libs=$LIBS
  CPPFLAGS="$CPPFLAGS $MPI_CPPFLAGS" LIBS="$MPI_LIBS $LIBS"
  AC_LINK_IFELSE([AC_LANG_PROGRAM([#include <mpi.h>],
      [MPI_Request request; return PMPI_Ibarrier(MPI_COMM_WORLD, &request);])],
    [wtime_mpi=yes], [wtime_mpi="no ($CC cannot link MPI 3 with the flags of '$MPICC -show')"])
  AC_MSG_RESULT([$wtime_mpi])

  # The numbers are those of <wtime/mpi.h>.
  AC_CHECK_DECL([MPI_ABI_VERSION], [WTIME_MPI_ABI=3],
    [AC_CHECK_DECL([OPEN_MPI], [WTIME_MPI_ABI=2],
      [AC_CHECK_DECL([MPICH_VERSION], [WTIME_MPI_ABI=1], [WTIME_MPI_ABI=4], [#include <mpi.h>])],
      [#include <mpi.h>])], [#include <mpi.h>])

  # For wtime-mpi.pc. Our MPI's headers come last there, and its choice of ABI goes with them, so
  # that <wtime/mpi.h> sees what the user's compiler wrapper chose, and can refuse another ABI.
  MPI_PC_CFLAGS=`AS_ECHO(["$MPI_CPPFLAGS"]) | sed 's/ -I/ -idirafter/g'`
  AS_IF([test "$WTIME_MPI_ABI" = 3], [
    echo '@%:@include <mpi.h>' >conftest.c
    AC_SUBST([MPI_HEADER], [`$CC $CPPFLAGS -E conftest.c | sed -n 's|.*"\(.*/mpi\.h\)".*|\1|p' | sed 1q`])
    MPI_PC_CFLAGS='-idirafter${includedir}/wtime/abi'
    AC_CONFIG_FILES([include/wtime/abi/mpi.h])
  ])
  AC_SUBST([MPI_PC_CFLAGS])
  CPPFLAGS=$wtime_saved_cppflags LIBS=$wtime_saved_libs
])

# WTIME_MPI: the MPI that libwtime-mpi is built for. One that was asked for has to work.
AC_DEFUN([WTIME_MPI], [
  AC_REQUIRE([WTIME_SYNC])
  AC_ARG_VAR([MPICC], [the MPI compiler wrapper that libwtime-mpi is built for])
  AC_ARG_WITH([mpi], [AS_HELP_STRING([--without-mpi],
    [leave out libwtime-mpi and wtime-sync])])
  AS_CASE([$with_mpi], [yes | no | ''], [],
    [AC_MSG_ERROR([--with-mpi takes no value: name the MPI with MPICC=/path/to/mpicc])])
  wtime_mpi_asked=$with_mpi$MPICC MPI_CPPFLAGS= MPI_LIBS= WTIME_MPI_ABI=0

  AS_IF([test "$with_mpi" = no], [wtime_mpi="no (--without-mpi)"],
        [test "$enable_embedded" = yes], [wtime_mpi="no (embedded)"], [
    AS_IF([test "$cross_compiling" != yes], [AC_CHECK_PROGS([MPICC], [mpicc])])
    AS_IF([test -n "$MPICC" && ! command -v "${MPICC%% *}" >/dev/null],
          [wtime_mpi="no (there is no command '$MPICC')"],
          [test -n "$MPICC"], [WTIME_MPI_PROBE],
          [test "$cross_compiling" = yes], [wtime_mpi="no (a cross build needs MPICC)"],
          [wtime_mpi="no (mpicc was not found)"])
    AS_IF([test -n "$wtime_mpi_asked" && test "$wtime_mpi" != yes],
      [AC_MSG_ERROR([MPI was asked for, but the answer is $wtime_mpi; see config.log])])
  ])

  AC_SUBST([MPI_CPPFLAGS])
  AC_SUBST([MPI_LIBS])
  AC_SUBST([WTIME_MPI_ABI])
  AM_CONDITIONAL([MPI], [test "$wtime_mpi" = yes])
  AM_CONDITIONAL([MPI_STANDARD_ABI], [test "$WTIME_MPI_ABI" = 3])
  AM_CONDITIONAL([MPI_CORE], [test "$wtime_mpi" = yes || test "$wtime_preload" = yes])
  wtime_saved_libs=$LIBS LIBS=
  AS_IF([test "$wtime_preload" = yes], [AC_SEARCH_LIBS([dlopen], [dl])])
  AC_SUBST([DL_LIBS], [$LIBS])
  LIBS=$wtime_saved_libs
  AS_IF([test "$wtime_mpi" = yes], [
    wtime_mpi="yes ($MPICC)"
    AC_DEFINE_UNQUOTED([WTIME_MPICC], ["$MPICC"], [The MPI that libwtime-mpi is built for.])
    AC_CONFIG_FILES([wtime-mpi.pc:src/mpi/wtime-mpi.pc.in])
  ])
])

# WTIME_TESTS: Check, which runs the unit tests where it is found. Its own pkg-config macro is
# avoided so that autoreconf works without pkg-config.
AC_DEFUN([WTIME_TESTS], [
  AC_CHECK_TOOL([PKG_CONFIG], [pkg-config], [false])
  AC_MSG_CHECKING([for Check])
  CHECK_CFLAGS=`$PKG_CONFIG --cflags check 2>/dev/null`
  CHECK_LIBS=`$PKG_CONFIG --libs check 2>/dev/null`
  wtime_saved_cflags=$CFLAGS wtime_saved_libs=$LIBS
  CFLAGS="$CFLAGS $CHECK_CFLAGS" LIBS="$CHECK_LIBS $LIBS"
  AC_LINK_IFELSE([AC_LANG_PROGRAM([#include <check.h>], [srunner_run(0, "", "", CK_SILENT);])],
    [wtime_check=yes], [wtime_check=no])
  CFLAGS=$wtime_saved_cflags LIBS=$wtime_saved_libs
  AC_MSG_RESULT([$wtime_check])
  AS_IF([test "$wtime_check" = yes],
    [CHECK_CFLAGS="$CHECK_CFLAGS -DTEST_WITH_CHECK"], [CHECK_CFLAGS= CHECK_LIBS=])
  AC_SUBST([CHECK_CFLAGS])
  AC_SUBST([CHECK_LIBS])
])

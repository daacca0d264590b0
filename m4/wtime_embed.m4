# WTIME_EMBED: --enable-embedded and --with-symbol-prefix.
AC_DEFUN([WTIME_EMBED], [
  AC_ARG_ENABLE([embedded], [AS_HELP_STRING([--enable-embedded],
    [build only libwtime-embedded.la, for another library to link in, and install nothing])],
    [], [enable_embedded=no])
  AC_ARG_WITH([symbol-prefix], [AS_HELP_STRING([--with-symbol-prefix=P],
    [with --enable-embedded, put P in front of every linker symbol])])
  AS_CASE([$enable_embedded], [no], [WTIME_EMBEDDED=0],
    [yes], [WTIME_EMBEDDED=1 with_mpi=no MPICC= enable_fortran=no], dnl A host's own options are passed to us too.
    [AC_MSG_ERROR([--enable-embedded takes no value, but got '$enable_embedded'])])
  AC_SUBST([WTIME_EMBEDDED])
  AM_CONDITIONAL([EMBEDDED], [test "$enable_embedded" = yes])

  AS_CASE([$with_symbol_prefix],
    ['' | no], [WTIME_SYMBOL_PREFIX=],
    [yes | [[0-9]]* | *[[!A-Za-z0-9_]]*],
    [AC_MSG_ERROR([--with-symbol-prefix needs the start of a C name, such as acme_, but got '$with_symbol_prefix'])],
    [WTIME_SYMBOL_PREFIX=$with_symbol_prefix])
  AC_SUBST([WTIME_SYMBOL_PREFIX])

  # The symbols are what the headers declare: public ones after WTIME_API, private
  # ones named wtimep_*.
  WTIME_RENAMES=
  AS_IF([test -n "$WTIME_SYMBOL_PREFIX"], [
    AS_IF([test "$enable_embedded" = no],
      [AC_MSG_ERROR([--with-symbol-prefix needs --enable-embedded: an installed wtime has one ABI])])
    WTIME_RENAMES=`cd "$srcdir" &&
      sed -n -e 's/^WTIME_API [[^(]]*\(wtime_[[a-z0-9_]]*\)(.*/\1/p' \
             -e 's/.*\(wtimep_[[a-z]][[a-z0-9_]]*\).*/\1/p' \
        include/wtime.h include/wtime/info.h include/wtime/sync.h \
        src/clock/*/*.h src/clock/*.h src/sync/*.h |
      sort -u | sed "s/.*/@%:@define & $WTIME_SYMBOL_PREFIX&/"`
  ])
  AC_SUBST([WTIME_RENAMES])
  AM_SUBST_NOTMAKE([WTIME_RENAMES])
])

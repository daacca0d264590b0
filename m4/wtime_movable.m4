# WTIME_MOVABLE: on Linux, installed files find each other by relative paths, so that an
# installation works after it is moved. Call this before LT_INIT.
AC_DEFUN([WTIME_MOVABLE], [
  # With our static libraries in them, the tools run straight after `make install`, before ldconfig.
  TOOLS_LDFLAGS=-static
  AS_CASE([$host_os], [linux*], [
    wtime_folders=`
      test "$prefix" != NONE || prefix=$ac_default_prefix
      test "$exec_prefix" != NONE || exec_prefix=$prefix
      eval "wtime_folders=\"$bindir:$libdir\""
      eval "wtime_folders=\"$wtime_folders\""
      AS_ECHO(["$wtime_folders"]) | sed 's|//*|/|g'`
    wtime_bin=${wtime_folders%:*} wtime_lib=${wtime_folders@%:@*:} wtime_up=

    # Libtool would put libdir ahead of $ORIGIN in each run path, and a moved library would then
    # load whichever version was installed in its old place.
    LT_SYS_LIBRARY_PATH=$wtime_lib:$LT_SYS_LIBRARY_PATH

    while test "${wtime_lib@%:@"$wtime_bin"/}" = "$wtime_lib"; do
      wtime_bin=${wtime_bin%/*} wtime_up=../$wtime_up
    done
    AS_IF([test "$enable_static" = no],
      [TOOLS_LDFLAGS="-Wl,-rpath,'\$\$ORIGIN/$wtime_up${wtime_lib@%:@"$wtime_bin"/}'"])
  ])
  AC_SUBST([TOOLS_LDFLAGS])
])

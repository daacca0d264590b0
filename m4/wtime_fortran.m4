# WTIME_FORTRAN_PROBE: whether $FC has what wtime_mod uses. Submodules are the newest of it.
AC_DEFUN([WTIME_FORTRAN_PROBE], [
  AC_MSG_CHECKING([whether $FC builds Fortran 2008])
  AC_LANG_PUSH([Fortran])
  wtime_saved_ext=$ac_ext ac_ext=f90
  AC_LINK_IFELSE([[
module conftest
  use, intrinsic :: iso_c_binding
  interface
    module subroutine probe()
    end subroutine
  end interface
end module
submodule (conftest) body
contains
  module procedure probe
  end procedure
end submodule
program main
  use conftest
  call probe()
end program]], [wtime_fortran=yes], [wtime_fortran="no ($FC cannot build Fortran 2008)"])
  ac_ext=$wtime_saved_ext
  AC_LANG_POP([Fortran])
  rm -f conftest*mod
  AC_MSG_RESULT([$wtime_fortran])
])

# WTIME_FORTRAN_COMPILER: finds FC, or puts the reason for not building in wtime_fortran.
AC_DEFUN([WTIME_FORTRAN_COMPILER], [
  AC_ARG_ENABLE([fortran], [AS_HELP_STRING([--disable-fortran], [leave out the Fortran module])])
  AS_CASE([$enable_fortran], [yes | no | ''], [],
    [AC_MSG_ERROR([--enable-fortran takes no value: name the compiler with FC=])])
  wtime_fortran=
  dnl Or Libtool's probes would hoist a second AC_PROG_FC out of this condition.
  AC_PROVIDE([AC_LANG_COMPILER(Fortran)])
  AS_IF([test "$enable_embedded" = yes], [wtime_fortran="no (embedded)" enable_fortran=no],
        [test "$enable_fortran" = no], [wtime_fortran="no (--disable-fortran)"],
        [test "$cross_compiling:$FC" = yes:], [wtime_fortran="no (a cross build needs FC)"], [
    AC_PROG_FC
    AS_CASE([$FC], ['' | no], [wtime_fortran="no (no compiler was found)"])
  ])
])

# WTIME_FORTRAN: wtime_mod. FC alone does not make it a must, since many environments set FC for
# every package; --enable-fortran does.
AC_DEFUN([WTIME_FORTRAN], [
  WTIME_FORTRAN_COMPILER
  AS_IF([test -z "$wtime_fortran"], [WTIME_FORTRAN_PROBE])
  AS_IF([test "$enable_fortran" = yes && test "$wtime_fortran" != yes],
    [AC_MSG_ERROR([Fortran was asked for, but the answer is $wtime_fortran; see config.log])])

  AM_CONDITIONAL([FORTRAN], [test "$wtime_fortran" = yes])
  AS_IF([test "$wtime_fortran" = yes], [
    wtime_fortran="yes ($FC)"
    AC_CONFIG_FILES([wtime-fortran.pc:src/bindings/fortran/wtime-fortran.pc.in])
    AM_COND_IF([MPI], [AC_CONFIG_FILES([wtime-mpi-fortran.pc:src/bindings/fortran/wtime-mpi-fortran.pc.in])])
  ])
])

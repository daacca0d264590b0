# Not $(includedir): pkg-config drops -I/usr/include, where gfortran does not look for modules.
fmoddir = $(pkgincludedir)/fortran

if FORTRAN
lib_LTLIBRARIES += libwtime-fortran.la
nodist_fmod_HEADERS = wtime_mod.mod
pkgconfig_DATA += wtime-fortran.pc
if MPI
lib_LTLIBRARIES += libwtime-mpi-fortran.la
pkgconfig_DATA += wtime-mpi-fortran.pc
endif
endif
EXTRA_DIST += src/bindings/fortran/fortran.map
CLEANFILES += wtime_mod*mod

fortran_ldflags = $(library_ldflags)
if VERSION_SCRIPT
fortran_ldflags += -Wl,--version-script=$(srcdir)/src/bindings/fortran/fortran.map -Wl,-rpath,'$$ORIGIN'
endif

libwtime_fortran_la_SOURCES = src/bindings/fortran/wtime_mod.f90
libwtime_fortran_la_LDFLAGS = $(fortran_ldflags)
libwtime_fortran_la_LIBADD = libwtime.la

libwtime_mpi_fortran_la_SOURCES = src/bindings/fortran/wtime_mpi.f90 src/bindings/fortran/bridge.c \
	src/bindings/fortran/wtime_mpi_wide.f90
libwtime_mpi_fortran_la_CPPFLAGS = $(mpi_cppflags)
libwtime_mpi_fortran_la_LDFLAGS = $(fortran_ldflags)
libwtime_mpi_fortran_la_LIBADD = libwtime-fortran.la $(mpi_libs)

# The compiler writes the module files as it makes the object.
wtime_mod.mod: src/bindings/fortran/wtime_mod.lo
	@test -f $@ || { rm -f src/bindings/fortran/wtime_mod.lo && $(MAKE) src/bindings/fortran/wtime_mod.lo; }
src/bindings/fortran/wtime_mpi.lo src/bindings/fortran/wtime_mpi_wide.lo: wtime_mod.mod \
	src/bindings/fortran/wtime_mod.lo

# One makefile; each folder adds its part through its own local.mk.
ACLOCAL_AMFLAGS = -I m4

AM_CPPFLAGS = -I$(builddir)/include -I$(srcdir)/include -I$(srcdir)/src
AM_CFLAGS = $(WTIME_CFLAGS)
ARFLAGS = cr

bin_PROGRAMS =
check_PROGRAMS =
EXTRA_PROGRAMS =
lib_LIBRARIES =
lib_LTLIBRARIES =
noinst_LTLIBRARIES =
dist_man_MANS =
TESTS =
TEST_EXTENSIONS = .sh
BENCHES =
PHONY =
EXTRA_DIST = LICENSE NEWS README.md CONTRIBUTING.md quickstart src/libwtime.map
CLEANFILES = $(EXTRA_PROGRAMS)

pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA =
pkginclude_HEADERS =

# Every test speaks TAP, so each case and each skip's reason is a line of `make check`.
LOG_DRIVER = env AM_TAP_AWK='$(AWK)' $(SHELL) $(srcdir)/build-aux/tap-driver.sh --comments
test_cflags = $(AM_CFLAGS) $(PTHREAD_FLAGS) -I$(srcdir)/test

# The core is the clock and sync.
core_sources =
include src/clock/local.mk
include src/sync/local.mk
include embed/local.mk

if !EMBEDDED

# libwtime is the core and the measuring tools.
measure_sources =
measure_libs =
library_cppflags = $(AM_CPPFLAGS) -DWTIME_BUILDING
library_ldflags = -no-undefined -version-info 3:0:2 $(WTIME_LDFLAGS)

lib_LTLIBRARIES += libwtime.la
libwtime_la_SOURCES = $(core_sources) $(measure_sources)
libwtime_la_CPPFLAGS = $(library_cppflags)
libwtime_la_CFLAGS = $(AM_CFLAGS) $(WTIME_TLS_CFLAGS)
libwtime_la_LDFLAGS = $(library_ldflags)
libwtime_la_LIBADD = $(measure_libs)
EXTRA_libwtime_la_DEPENDENCIES = src/libwtime.map
if VERSION_SCRIPT
libwtime_la_LDFLAGS += -Wl,--version-script=$(srcdir)/src/libwtime.map
endif
pkgconfig_DATA += wtime.pc
include_HEADERS = include/wtime.h
pkginclude_HEADERS += include/wtime/chrono.hpp include/wtime/info.h include/wtime/mpid.h \
	include/wtime/mpl.h include/wtime/scope.h include/wtime/stopwatch.h \
	include/wtime/sync.h include/wtime/usage.h
if MPI
pkginclude_HEADERS += include/wtime/mpi.h
endif
abiincludedir = $(pkgincludedir)/abi
if MPI_STANDARD_ABI
nodist_abiinclude_HEADERS = include/wtime/abi/mpi.h
endif
nodist_pkginclude_HEADERS = include/wtime/config.h

include src/base/local.mk
include src/usage/local.mk
include src/bench/local.mk
include src/mpi/local.mk
include src/preload/local.mk
include src/bindings/fortran/local.mk
include src/bindings/cmake/local.mk
include src/bindings/mpich/local.mk
include src/bindings/openmpi/local.mk
include src/bindings/short/local.mk
include src/tools/local.mk
include doc/local.mk
include test/local.mk
if PROFILER
include profiler/local.mk
else
EXTRA_DIST += profiler
endif
endif

.PHONY: $(PHONY)

mpi_cppflags = $(AM_CPPFLAGS) $(MPI_CPPFLAGS)
mpi_libs = libwtime-mpi.la libwtime.la $(MPI_LIBS)

if MPI
lib_LTLIBRARIES += libwtime-mpi.la
noinst_LTLIBRARIES += libwtime-abi-header.la
pkgconfig_DATA += wtime-mpi.pc
endif
if MPI_CORE
noinst_LTLIBRARIES += libwtime-mpi-core.la
endif
if PRELOAD
noinst_LTLIBRARIES += libwtime-abi.la
endif

# What stands on the ABI table and needs no mpi.h, and the two ways to fill that table.
libwtime_mpi_core_la_SOURCES = src/mpi/abi.h src/mpi/sync.c src/mpi/sync.h src/mpi/groups.c \
	src/mpi/endpoint.c src/mpi/endpoint.h src/mpi/keeper.c src/mpi/keeper.h \
	src/mpi/wait.c src/mpi/start.c
if !WIDE_ATOMICS
libwtime_mpi_core_la_LIBADD = -latomic
endif
libwtime_abi_la_SOURCES = src/mpi/abi_known.c
libwtime_abi_header_la_SOURCES = src/mpi/abi_header.c
libwtime_abi_header_la_CPPFLAGS = $(mpi_cppflags)

libwtime_mpi_la_SOURCES = src/mpi/api.c src/mpi/api.h src/mpi/bench.c src/mpi/stats.c
libwtime_mpi_la_CPPFLAGS = $(library_cppflags) $(MPI_CPPFLAGS)
libwtime_mpi_la_LDFLAGS = $(library_ldflags)
libwtime_mpi_la_LIBADD = libwtime-mpi-core.la libwtime-abi-header.la libwtime-base.la \
	libwtime.la $(MPI_LIBS) $(PTHREAD_FLAGS)
if VERSION_SCRIPT
libwtime_mpi_la_LDFLAGS += -Wl,--version-script=$(srcdir)/src/mpi/libwtime-mpi.map \
	-Wl,-rpath,'$$ORIGIN'
endif
EXTRA_DIST += src/mpi/libwtime-mpi.map

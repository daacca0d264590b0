mpi_cppflags = $(AM_CPPFLAGS) $(MPI_CPPFLAGS)
mpi_libs = libwtime-mpi.la libwtime.la $(MPI_LIBS)

if MPI
lib_LTLIBRARIES += libwtime-mpi.la
pkgconfig_DATA += wtime-mpi.pc
endif

libwtime_mpi_la_SOURCES = src/mpi/clock.c src/mpi/clock.h src/mpi/sharers.c src/mpi/wait.c \
	src/mpi/start.c src/mpi/stats.c src/mpi/gather.c src/mpi/gather.h src/mpi/trace.c \
	src/mpi/sum.c src/mpi/sum.h src/mpi/report.c
libwtime_mpi_la_CPPFLAGS = $(library_cppflags) $(MPI_CPPFLAGS)
libwtime_mpi_la_LDFLAGS = $(library_ldflags)
libwtime_mpi_la_LIBADD = libwtime.la $(MPI_LIBS) $(PTHREAD_FLAGS)
if VERSION_SCRIPT
libwtime_mpi_la_LDFLAGS += -Wl,--version-script=$(srcdir)/src/libwtime.map -Wl,-rpath,'$$ORIGIN'
endif

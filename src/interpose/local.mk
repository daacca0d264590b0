if PRELOAD
lib_LTLIBRARIES += libwtime-preload.la
lib_LIBRARIES = libwtime-preload-nonshared.a
pkgconfig_DATA += wtime-preload.pc
endif
libwtime_preload_la_SOURCES = src/interpose/preload.c src/interpose/timers.c src/interpose/timers.h \
	src/interpose/timer_names.h src/interpose/link_order.c
libwtime_preload_la_LIBADD = libwtime-report.la libwtime.la $(DL_LIBS) $(PTHREAD_FLAGS)
# No version script: these symbols must match the MPI library's, whatever versions it gives them.
libwtime_preload_la_LDFLAGS = $(library_ldflags) -Wl,-rpath,'$$ORIGIN'
# This is no libtool library, since it is needed under --disable-static too.
libwtime_preload_nonshared_a_SOURCES = src/interpose/nonshared.c
libwtime_preload_nonshared_a_CFLAGS = $(AM_CFLAGS) -fPIC

# What wtime-run preloads for one clock. Nothing is linked against these, so they have no version.
if PRELOAD
lib_LTLIBRARIES += libwtime-global.la libwtime-calls.la
noinst_LTLIBRARIES += libwtime-world.la
if MPI
lib_LTLIBRARIES += libwtime-global-mpi.la
endif
endif
module_ldflags = -module -shared -avoid-version -no-undefined $(WTIME_LDFLAGS) -Wl,-rpath,'$$ORIGIN'

libwtime_world_la_SOURCES = src/interpose/init.c src/interpose/attribute.c \
	src/interpose/loader.c src/interpose/loader.h src/interpose/timers.c \
	src/interpose/origin.c src/interpose/origin.h \
	src/interpose/world.c src/interpose/world.h src/interpose/calls.h \
	src/interpose/requests.c src/interpose/requests.h
libwtime_world_la_LIBADD = libwtime-report.la libwtime-mpi-core.la libwtime-abi.la

libwtime_global_la_SOURCES = src/interpose/collectives.c
libwtime_global_la_LDFLAGS = $(module_ldflags)
libwtime_global_la_LIBADD = libwtime-world.la libwtime.la $(DL_LIBS) $(PTHREAD_FLAGS)

libwtime_calls_la_SOURCES = src/interpose/job.c src/interpose/timed.c src/interpose/timed.h \
	src/interpose/communicators.c src/interpose/communicators.h src/interpose/waits.c \
	src/interpose/waits.h src/interpose/sizes.c src/interpose/sizes.h src/interpose/harmonize.c \
	src/interpose/harmonize.h src/interpose/results.c src/interpose/results.h
libwtime_calls_la_LDFLAGS = $(module_ldflags)
libwtime_calls_la_LIBADD = libwtime-job-report.la $(libwtime_global_la_LIBADD)

libwtime_global_mpi_la_SOURCES = src/interpose/configured.c
libwtime_global_mpi_la_LDFLAGS = $(module_ldflags)
libwtime_global_mpi_la_LIBADD = libwtime-abi-header.la $(MPI_LIBS)

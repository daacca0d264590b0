if PRELOAD
lib_LTLIBRARIES += libwtime-preload.la
lib_LIBRARIES += libwtime-preload-nonshared.a
pkgconfig_DATA += wtime-preload.pc
endif
libwtime_preload_la_SOURCES = src/preload/preload.c src/preload/timers.c src/preload/timers.h \
	src/preload/timer_names.h src/preload/link_order.c
libwtime_preload_la_LIBADD = libwtime-base.la libwtime.la $(DL_LIBS) $(PTHREAD_FLAGS)
# No version script: these symbols must match the MPI library's, whatever versions it gives them.
libwtime_preload_la_LDFLAGS = $(library_ldflags) -Wl,-rpath,'$$ORIGIN'
# This is no libtool library, since it is needed under --disable-static too.
libwtime_preload_nonshared_a_SOURCES = src/preload/nonshared.c
libwtime_preload_nonshared_a_CFLAGS = $(AM_CFLAGS) -fPIC

# What wtime-run preloads for one clock. Nothing is linked against these, so they have no version.
if PRELOAD
lib_LTLIBRARIES += libwtime-global.la
if MPI
lib_LTLIBRARIES += libwtime-global-mpi.la
endif
endif
module_ldflags = -module -shared -avoid-version -no-undefined $(WTIME_LDFLAGS) -Wl,-rpath,'$$ORIGIN'

libwtime_global_la_SOURCES = src/preload/init.c src/preload/attribute.c src/preload/loader.c \
	src/preload/loader.h src/preload/missing.c \
	src/preload/timers.c src/preload/origin.c src/preload/origin.h \
	src/preload/world.c src/preload/world.h src/preload/job.c src/preload/job.h src/preload/tool.h \
	src/preload/requests.h src/preload/harmonize.c src/preload/harmonize.h
libwtime_global_la_LDFLAGS = $(module_ldflags)
libwtime_global_la_LIBADD = libwtime-wrap.la libwtime-base.la \
	libwtime-mpi-core.la libwtime-abi.la libwtime.la $(DL_LIBS) $(PTHREAD_FLAGS)

libwtime_global_mpi_la_SOURCES = src/preload/configured.c
libwtime_global_mpi_la_LDFLAGS = $(module_ldflags)
libwtime_global_mpi_la_LIBADD = libwtime-abi-header.la $(MPI_LIBS)

if PRELOAD
noinst_LTLIBRARIES += libwtime-wrap.la
endif
libwtime_wrap_la_SOURCES = src/preload/calls.h src/preload/wrap.h src/preload/wrap_all.h \
	src/preload/calls/collectives.h src/preload/calls/communicators.h src/preload/calls/files.h \
	src/preload/calls/messages.h src/preload/calls/parameters.h src/preload/calls/windows.h
if !PROFILER
libwtime_wrap_la_SOURCES += src/preload/wrappers.c
endif
# An error handler may throw a C++ exception through a wrapper.
libwtime_wrap_la_CFLAGS = $(AM_CFLAGS) -fexceptions $(WRAP_CFLAGS)

if PRELOAD
lib_LTLIBRARIES += libwtime-preload.la
pkgconfig_DATA += wtime-preload.pc
endif
libwtime_preload_la_SOURCES = src/interpose/preload.c src/interpose/timers.c src/interpose/timers.h
libwtime_preload_la_LIBADD = libwtime.la
# No version script: these symbols must match the MPI library's, whatever versions it gives them.
libwtime_preload_la_LDFLAGS = $(library_ldflags) -Wl,-rpath,'$$ORIGIN'

if MPI
if PRELOAD
lib_LTLIBRARIES += libwtime-global.la libwtime-global-mpi.la
endif
endif
# wtime-run --global. Nothing is linked against these two, so they have no version.
module_ldflags = -module -shared -avoid-version -no-undefined $(WTIME_LDFLAGS) -Wl,-rpath,'$$ORIGIN'
libwtime_global_la_SOURCES = src/interpose/init.c src/interpose/attribute.c \
	src/interpose/loader.c src/interpose/global.h src/interpose/timers.c
libwtime_global_la_LDFLAGS = $(module_ldflags)
libwtime_global_la_LIBADD = libwtime.la $(DL_LIBS)
libwtime_global_mpi_la_SOURCES = src/interpose/world.c
libwtime_global_mpi_la_CPPFLAGS = $(mpi_cppflags)
libwtime_global_mpi_la_LDFLAGS = $(module_ldflags)
libwtime_global_mpi_la_LIBADD = $(mpi_libs)

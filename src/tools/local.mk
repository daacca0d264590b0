bin_PROGRAMS += wtime-info
wtime_info_SOURCES = src/tools/info.c src/tools/check.c src/tools/check.h
wtime_info_CFLAGS = $(AM_CFLAGS) $(PTHREAD_FLAGS)
wtime_info_LDADD = libwtime.la
wtime_info_LDFLAGS = $(TOOLS_LDFLAGS)
if WINDOWS
# Otherwise it would need the thread library of MinGW as a DLL.
wtime_info_LDFLAGS += -Wc,-static
endif

if PRELOAD
bin_PROGRAMS += wtime-run
endif
wtime_run_SOURCES = src/tools/run.c src/tools/run.h src/tools/run_preload.c src/tools/run_preload.h
wtime_run_LDADD = libwtime-base.la
wtime_run_CPPFLAGS = $(AM_CPPFLAGS) -DBINDIR='"$(bindir)"' -DLIBDIR='"$(libdir)"'
if !PROFILER
wtime_run_SOURCES += src/tools/run_no_files.c
endif

if MPI
bin_PROGRAMS += wtime-sync
endif
wtime_sync_SOURCES = src/tools/sync.c
wtime_sync_CPPFLAGS = $(mpi_cppflags)
wtime_sync_LDADD = libwtime-mpi-core.la libwtime-abi-header.la libwtime-base.la libwtime.la \
	$(MPI_LIBS) $(PTHREAD_FLAGS)
wtime_sync_LDFLAGS = $(TOOLS_LDFLAGS)

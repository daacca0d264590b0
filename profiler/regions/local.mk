# What keeps no state is also part of libwtime-report.la.
profile_stateless_sources = profiler/regions/arena.c profiler/regions/arena.h profiler/regions/table.c \
	profiler/regions/table.h profiler/regions/tree.c profiler/regions/tree.h
profile_sources = $(profile_stateless_sources) profiler/regions/paths.c profiler/regions/paths.h \
	profiler/regions/platform.h profiler/regions/nodes.h profiler/regions/region.c profiler/regions/region.h \
	profiler/regions/thread.c profiler/regions/thread.h profiler/regions/trace.c profiler/regions/trace.h \
	profiler/regions/walk.c profiler/regions/wide.h
measure_sources += $(profile_sources)

if WINDOWS
profile_sources += profiler/regions/platform_windows.c
else
profile_sources += profiler/regions/platform_posix.c
measure_libs += $(PTHREAD_FLAGS)
endif

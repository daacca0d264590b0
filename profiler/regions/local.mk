# What keeps no state is also linked into the other libraries and the tools.
stateless_region_sources = $(output_sources) profiler/regions/arena.c profiler/regions/arena.h \
	profiler/regions/channel.c profiler/regions/channel.h profiler/regions/map.c \
	profiler/regions/map.h profiler/regions/mark.h profiler/regions/buffer.h \
	profiler/regions/report.c profiler/regions/report.h profiler/regions/summary.c \
	profiler/regions/summary.h profiler/regions/timeline.c profiler/regions/timeline.h \
	profiler/regions/timeline_write.c profiler/regions/tree.c profiler/regions/tree.h
region_sources = $(stateless_region_sources) profiler/regions/ending.h profiler/regions/hooks.c \
	profiler/regions/nodes.h profiler/regions/own_files.c profiler/regions/own_files.h \
	profiler/regions/paths.c profiler/regions/paths.h profiler/regions/platform.h \
	profiler/regions/region.c profiler/regions/region.h profiler/regions/thread.c \
	profiler/regions/trace.c profiler/regions/trace.h profiler/regions/unbalanced.c \
	profiler/regions/walk.c profiler/regions/wide.h profiler/regions/wrapped_calls.c \
	profiler/regions/write.c
if WINDOWS
region_sources += profiler/regions/platform_windows.c profiler/regions/ending_windows.c
else
region_sources += profiler/regions/platform_posix.c profiler/regions/ending_posix.c \
	profiler/regions/ending_posix.h profiler/regions/ending_exit.c \
	profiler/regions/ending_signals.c profiler/regions/copy_schedule.c \
	profiler/regions/copy_schedule.h
endif

measure_sources += $(region_sources)
pkginclude_HEADERS += include/wtime/profile.h
libwtime_base_la_SOURCES += $(stateless_region_sources)
libwtime_mpi_la_SOURCES += profiler/regions/mpi_write.c profiler/regions/mpi_channel.h

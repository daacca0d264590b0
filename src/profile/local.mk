pkginclude_HEADERS += include/wtime/profile.h include/wtime/scope.h include/wtime/stopwatch.h \
	include/wtime/usage.h
dist_man_MANS += doc/man/wtime_profile.3 doc/man/wtime_scope.3 doc/man/wtime_stopwatch.3 \
	doc/man/wtime_usage.3
EXTRA_DIST += doc/measuring.md doc/measuring.png doc/examples/profile_heat.c

profile_sources = src/measure/region.c src/measure/thread.c src/measure/tree.c \
	src/measure/table.c src/measure/trace.c src/measure/report.c src/measure/environment.c \
	src/measure/profile.h src/measure/platform.h src/measure/table.h src/measure/trace.h \
	src/measure/report.h src/measure/format.h src/measure/filename.h src/measure/output.h \
	src/measure/output_posix.h src/measure/output_windows.h
measure_sources += src/measure/stopwatch.c src/measure/scope.c src/measure/usage.c \
	$(profile_sources)

if WINDOWS
profile_sources += src/measure/platform_windows.c
measure_sources += src/os/usage_windows.c
else
profile_sources += src/measure/platform_posix.c
measure_sources += src/os/usage_posix.c
measure_libs += $(PTHREAD_FLAGS)
if ELAPSED_LINUX
measure_sources += src/os/elapsed_linux.c
else
if ELAPSED_BSD
measure_sources += src/os/elapsed_bsd.c
else
measure_sources += src/os/elapsed_none.c
endif
endif
endif

measure_sources += src/usage/stopwatch.c src/usage/scope.c src/usage/usage.c

if WINDOWS
measure_sources += src/usage/usage_windows.c
else
measure_sources += src/usage/usage_posix.c
if ELAPSED_LINUX
measure_sources += src/usage/elapsed_linux.c
else
if ELAPSED_BSD
measure_sources += src/usage/elapsed_bsd.c
else
measure_sources += src/usage/elapsed_none.c
endif
endif
endif

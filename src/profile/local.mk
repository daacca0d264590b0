# What keeps no state is also part of libwtime-report.la.
profile_stateless_sources = src/profile/arena.c src/profile/arena.h src/profile/table.c \
	src/profile/table.h src/profile/tree.c src/profile/tree.h
profile_sources = $(profile_stateless_sources) src/profile/paths.c src/profile/paths.h \
	src/profile/platform.h src/profile/record.h src/profile/region.c src/profile/region.h \
	src/profile/thread.c src/profile/thread.h src/profile/trace.c src/profile/trace.h \
	src/profile/walk.c src/profile/wide.h
measure_sources += $(profile_sources)

if WINDOWS
profile_sources += src/profile/platform_windows.c
else
profile_sources += src/profile/platform_posix.c
measure_libs += $(PTHREAD_FLAGS)
endif

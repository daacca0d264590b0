profile_sources = src/profile/region.c src/profile/thread.c src/profile/tree.c \
	src/profile/table.c src/profile/trace.c src/profile/profile.h src/profile/platform.h \
	src/profile/table.h src/profile/trace.h
measure_sources += $(profile_sources)

if WINDOWS
profile_sources += src/profile/platform_windows.c
else
profile_sources += src/profile/platform_posix.c
measure_libs += $(PTHREAD_FLAGS)
endif

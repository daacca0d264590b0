if PRELOAD
noinst_LTLIBRARIES += libwtime-wrap.la
endif
libwtime_wrap_la_SOURCES = src/wrap/calls.h src/wrap/collectives.c src/wrap/collectives.h \
	src/wrap/communicators.c src/wrap/communicators.h src/wrap/cpu_use.c src/wrap/cpu_use.h \
	src/wrap/files.h src/wrap/groups.c src/wrap/harmonize.c src/wrap/harmonize.h \
	src/wrap/lanes.c src/wrap/lanes.h src/wrap/messages.c src/wrap/messages.h src/wrap/objects.c \
	src/wrap/objects.h src/wrap/parameters.h src/wrap/python.c src/wrap/requests.c \
	src/wrap/requests.h src/wrap/sites.c src/wrap/sites.h src/wrap/sizes.c src/wrap/sizes.h \
	src/wrap/thread.c src/wrap/thread.h src/wrap/windows.c src/wrap/windows.h \
	src/wrap/wrappers.c
# An error handler may throw a C++ exception through a wrapper.
libwtime_wrap_la_CFLAGS = $(AM_CFLAGS) -fexceptions $(WRAP_CFLAGS)

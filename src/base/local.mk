# libwtime compiles these in, and the other libraries and the tools link them.
base_sources = src/base/decimal.c src/base/decimal.h src/base/escape.c src/base/escape.h \
	src/base/launcher.c src/base/launcher.h src/base/safe_format.c src/base/safe_format.h \
	src/base/numbers.h src/base/settings.c src/base/settings.h \
	src/base/streams.h src/base/warn.c src/base/warn.h
if WINDOWS
base_sources += src/base/streams_windows.c
else
base_sources += src/base/streams_posix.c
endif
measure_sources += $(base_sources)

noinst_LTLIBRARIES += libwtime-base.la
libwtime_base_la_SOURCES = $(base_sources) src/clock/setting.c
libwtime_base_la_CPPFLAGS = $(AM_CPPFLAGS)
libwtime_base_la_LIBADD = $(measure_libs)
if !WINDOWS
measure_libs += $(PTHREAD_FLAGS)
endif

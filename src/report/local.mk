# What keeps no state. libwtime compiles it in, and the other libraries and the tools link it.
report_stateless_sources = src/report/settings.c src/report/settings.h

noinst_LTLIBRARIES += libwtime-report.la
libwtime_report_la_SOURCES = $(report_stateless_sources) src/clock/setting.c
libwtime_report_la_CPPFLAGS = $(AM_CPPFLAGS)

report_sources = $(report_stateless_sources) src/report/report.c src/report/environment.c \
	src/report/report.h src/report/format.h src/report/filename.h src/report/output.h \
	src/report/output_posix.h src/report/output_windows.h
measure_sources += $(report_sources)

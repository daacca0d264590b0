# What keeps no state. libwtime compiles it in, and the other libraries and the tools link it.
report_stateless_sources = src/report/channel.c src/report/channel.h src/report/escape.c \
	src/report/escape.h src/report/file.h src/report/filename.c src/report/filename.h \
	src/report/output.c src/report/output.h src/report/report.c src/report/report.h \
	src/report/settings.c src/report/settings.h src/report/summary.c src/report/summary.h \
	src/report/timeline.c src/report/timeline.h
report_sources = $(report_stateless_sources) src/report/begin.c src/report/documents.c \
	src/report/documents.h src/report/watch.h src/report/write.c
measure_sources += $(report_sources)

if WINDOWS
report_stateless_sources += src/report/file_windows.c
report_sources += src/report/watch_windows.c
else
report_stateless_sources += src/report/file_posix.c
report_sources += src/report/watch_posix.c src/report/writer.h src/report/writer_posix.c
endif

noinst_LTLIBRARIES += libwtime-report.la
libwtime_report_la_SOURCES = $(report_stateless_sources) $(profile_stateless_sources) \
	src/usage/decimal.c src/clock/setting.c
libwtime_report_la_CPPFLAGS = $(AM_CPPFLAGS)
libwtime_report_la_LIBADD = $(measure_libs)

# The report of wtime-run --report.
if PRELOAD
noinst_LTLIBRARIES += libwtime-job-report.la
endif
libwtime_job_report_la_SOURCES = src/report/calls.c src/report/calls.h src/report/finding.c \
	src/report/finding.h src/report/finding_writer.c src/report/job.c src/report/job.h

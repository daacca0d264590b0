# What keeps no state. libwtime compiles it in, and the other libraries and the tools link it.
report_stateless_sources = src/analysis/channel.c src/analysis/channel.h src/analysis/summary.c \
	src/analysis/summary.h src/base/file.h src/base/filename.c src/base/filename.h \
	src/base/launcher.c src/base/launcher.h src/base/output.c src/base/output.h src/base/printer.c \
	src/base/printer.h src/base/settings.c src/base/settings.h src/base/warn.c src/base/warn.h \
	src/format/escape.c src/format/escape.h src/format/report.c src/format/report.h \
	src/format/timeline.c src/format/timeline.h
report_sources = $(report_stateless_sources) src/format/write.c src/record/begin.c \
	src/record/ending.h src/record/own_files.c src/record/own_files.h
measure_sources += $(report_sources)

if WINDOWS
report_stateless_sources += src/base/file_windows.c
report_sources += src/record/ending_windows.c
else
report_stateless_sources += src/base/file_posix.c
report_sources += src/record/ending_posix.c
endif

noinst_LTLIBRARIES += libwtime-report.la
libwtime_report_la_SOURCES = $(report_stateless_sources) $(profile_stateless_sources) \
	src/base/decimal.c src/clock/setting.c
libwtime_report_la_CPPFLAGS = $(AM_CPPFLAGS)
libwtime_report_la_LIBADD = $(measure_libs)

# The report of wtime-run --report.
if PRELOAD
noinst_LTLIBRARIES += libwtime-job-report.la
endif
libwtime_job_report_la_SOURCES = src/format/job.c src/format/job.h
libwtime_job_report_la_SOURCES += src/record/record.h src/record/load.c src/record/load.h \
	src/record/save.c src/record/save.h src/record/stored.h src/record/take.c src/record/take.h

# The findings as text, JSON and HTML.
libwtime_job_report_la_SOURCES += src/format/answer.c src/format/answer.h src/format/charts.c \
	src/format/charts.h src/format/columns.c src/format/columns.h src/format/findings.c \
	src/format/findings.h src/format/findings_html.c src/format/findings_json.c \
	src/format/findings_text.c src/format/label.c src/format/label.h src/format/lookup.h \
	src/format/ranks.c src/format/ranks.h
libwtime_job_report_la_LIBADD = $(DL_LIBS)
if LIBDW
libwtime_job_report_la_SOURCES += src/format/demangle.c src/format/demangle.h \
	src/format/lookup_libdw.c
else
libwtime_job_report_la_SOURCES += src/format/lookup_none.c
endif

# What keeps no state. libwtime compiles it in, and the other libraries and the tools link it.
report_stateless_sources = profiler/regions/channel.c profiler/regions/channel.h profiler/regions/summary.c \
	profiler/regions/summary.h profiler/output/file.h profiler/output/filename.c profiler/output/filename.h \
	src/base/launcher.c src/base/launcher.h profiler/output/output.c profiler/output/output.h profiler/output/printer.c \
	profiler/output/printer.h src/base/settings.c src/base/settings.h src/base/warn.c src/base/warn.h \
	src/base/escape.c src/base/escape.h profiler/regions/report.c profiler/regions/report.h \
	profiler/regions/timeline.c profiler/regions/timeline.h
report_sources = $(report_stateless_sources) profiler/regions/write.c profiler/regions/begin.c \
	profiler/regions/ending.h profiler/regions/own_files.c profiler/regions/own_files.h
measure_sources += $(report_sources)

if WINDOWS
report_stateless_sources += profiler/output/file_windows.c
report_sources += profiler/regions/ending_windows.c
else
report_stateless_sources += profiler/output/file_posix.c
report_sources += profiler/regions/ending_posix.c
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
libwtime_job_report_la_SOURCES = profiler/format/job.c profiler/format/job.h
libwtime_job_report_la_SOURCES += profiler/record/record.h profiler/record/load.c profiler/record/load.h \
	profiler/record/save.c profiler/record/save.h profiler/record/stored.h profiler/record/take.c profiler/record/take.h

# The findings as text, JSON and HTML.
libwtime_job_report_la_SOURCES += profiler/format/answer.c profiler/format/answer.h profiler/format/charts.c \
	profiler/format/charts.h profiler/format/columns.c profiler/format/columns.h profiler/format/findings.c \
	profiler/format/findings.h profiler/format/findings_html.c profiler/format/findings_json.c \
	profiler/format/findings_text.c profiler/format/label.c profiler/format/label.h profiler/format/lookup.h \
	profiler/format/ranks.c profiler/format/ranks.h
libwtime_job_report_la_LIBADD = $(DL_LIBS)
if LIBDW
libwtime_job_report_la_SOURCES += profiler/format/demangle.c profiler/format/demangle.h \
	profiler/format/lookup_libdw.c
else
libwtime_job_report_la_SOURCES += profiler/format/lookup_none.c
endif

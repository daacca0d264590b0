libwtime_job_report_la_SOURCES += profiler/format/answer.c profiler/format/answer.h \
	profiler/format/charts.c profiler/format/charts.h profiler/format/columns.c \
	profiler/format/columns.h profiler/format/findings.c profiler/format/findings.h \
	profiler/format/findings_html.c profiler/format/findings_json.c \
	profiler/format/findings_text.c profiler/format/job.c profiler/format/job.h \
	profiler/format/label.c profiler/format/label.h \
	profiler/format/hang.c profiler/format/ranks.c profiler/format/ranks.h
if LIBDW
libwtime_job_report_la_SOURCES += profiler/format/demangle.c profiler/format/demangle.h \
	profiler/format/lookup_libdw.c
else
libwtime_job_report_la_SOURCES += profiler/format/lookup_none.c
endif

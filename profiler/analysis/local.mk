libwtime_job_report_la_SOURCES += profiler/analysis/analyse.c profiler/analysis/analyse.h \
	profiler/analysis/causes.c profiler/analysis/conclusions.c profiler/analysis/edges.c \
	profiler/analysis/excerpt.c profiler/analysis/excerpt.h profiler/analysis/findings.h \
	profiler/analysis/graph.h profiler/analysis/late.c profiler/analysis/totals.h \
	profiler/analysis/losses.c profiler/analysis/reasons.c \
	profiler/analysis/threads.c profiler/analysis/extra_work.c \
	profiler/analysis/peers.c profiler/analysis/totals.c \
	profiler/analysis/hang.c profiler/analysis/hang.h profiler/analysis/sites.c \
	profiler/analysis/sites.h profiler/analysis/waiting.c

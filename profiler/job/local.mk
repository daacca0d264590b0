libwtime_global_la_SOURCES += profiler/job/early_end.c profiler/job/early_end.h \
	profiler/job/results.c profiler/job/signals.c \
	profiler/job/unused_settings.c
libwtime_global_la_LIBADD += libwtime-job-report.la
libwtime_preload_la_SOURCES += profiler/job/unused_settings.c

wtime_run_SOURCES += profiler/tools/run_files.c profiler/tools/file_options.c \
	profiler/tools/file_options.h

if PRELOAD
bin_PROGRAMS += wtime-report
endif
wtime_report_SOURCES = profiler/tools/report.c profiler/tools/report_folder.c \
	profiler/tools/report_folder.h profiler/tools/file_options.c profiler/tools/merge_order.c
wtime_report_LDADD = libwtime-job-report.la libwtime-base.la libwtime.la
wtime_report_LDFLAGS = $(TOOLS_LDFLAGS)

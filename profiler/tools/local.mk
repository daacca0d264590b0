wtime_run_SOURCES += profiler/tools/run_files.c

if PRELOAD
bin_PROGRAMS += wtime-report
endif
wtime_report_SOURCES = profiler/tools/report.c profiler/tools/report_folder.c \
	profiler/tools/report_folder.h
wtime_report_LDADD = libwtime-job-report.la libwtime-base.la libwtime.la
wtime_report_LDFLAGS = $(TOOLS_LDFLAGS)

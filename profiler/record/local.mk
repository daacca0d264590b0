libwtime_job_report_la_SOURCES += profiler/record/calls.c profiler/record/calls.h \
	profiler/record/calls_lane.c profiler/record/calls_lane.h profiler/record/calls_sampler.c \
	profiler/record/cpu_times.h \
	profiler/record/instants.h profiler/record/load.c profiler/record/load.h \
	profiler/record/record.h profiler/record/registry.c profiler/record/registry.h \
	profiler/record/save.c profiler/record/save.h \
	profiler/record/open_call.h profiler/record/sites.h \
	profiler/record/stored.h \
	profiler/record/take.c profiler/record/take.h

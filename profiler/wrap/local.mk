libwtime_wrap_la_SOURCES += profiler/wrap/call_numbers.h profiler/wrap/code_map.c \
	profiler/wrap/code_map.h profiler/wrap/collectives.c \
	profiler/wrap/collectives.h profiler/wrap/communicators.c profiler/wrap/communicators.h \
	profiler/wrap/cpu_use.c profiler/wrap/cpu_use.h profiler/wrap/groups.c profiler/wrap/lanes.c \
	profiler/wrap/lanes.h profiler/wrap/messages.c profiler/wrap/messages.h \
	profiler/wrap/objects.c profiler/wrap/objects.h profiler/wrap/python.c \
	profiler/wrap/requests.c profiler/wrap/requests.h profiler/wrap/sites.c profiler/wrap/sites.h \
	profiler/wrap/sizes.c profiler/wrap/sizes.h profiler/wrap/open_call.c profiler/wrap/stack.c \
	profiler/wrap/thread.c profiler/wrap/thread.h \
	profiler/wrap/windows.c profiler/wrap/windows.h profiler/wrap/wrappers.c

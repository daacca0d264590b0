# Whole files, and their names.
output_sources = profiler/output/file.h profiler/output/filename.c profiler/output/filename.h \
	profiler/output/output.c profiler/output/output.h profiler/output/printer.c \
	profiler/output/printer.h profiler/output/typed_name.c profiler/output/typed_name.h
if WINDOWS
output_sources += profiler/output/file_windows.c
else
output_sources += profiler/output/file_posix.c
endif

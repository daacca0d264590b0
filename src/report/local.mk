report_sources = src/report/report.c src/report/environment.c src/report/report.h \
	src/report/format.h src/report/filename.h src/report/output.h src/report/output_posix.h \
	src/report/output_windows.h
measure_sources += $(report_sources)

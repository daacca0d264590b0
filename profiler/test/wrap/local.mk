TESTS += profiler/test/wrap/report.sh
alone_tests += profiler/test/wrap/report.sh
EXTRA_DIST += profiler/test/wrap/report.sh profiler/test/wrap/report.py profiler/test/wrap/programs.c profiler/test/wrap/planted.c \
	profiler/test/wrap/late.F90 profiler/test/wrap/late.py profiler/test/wrap/stacked.c profiler/test/wrap/thrown.cc

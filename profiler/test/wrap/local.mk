TESTS += profiler/test/wrap/report.sh test/calls/table.sh
EXTRA_DIST += profiler/test/wrap/report.sh profiler/test/wrap/report.py profiler/test/wrap/programs.c profiler/test/wrap/planted.c \
	profiler/test/wrap/late.F90 profiler/test/wrap/late.py profiler/test/wrap/stacked.c profiler/test/wrap/thrown.cc
EXTRA_DIST += test/calls/table.sh test/calls/local.txt test/calls/signatures.cc \
	test/calls/signatures.txt

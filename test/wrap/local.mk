TESTS += test/wrap/report.sh test/wrap/table.sh
EXTRA_DIST += test/wrap/report.sh test/wrap/report.py test/wrap/programs.c test/wrap/planted.c \
	test/wrap/late.F90 test/wrap/late.py test/wrap/stacked.c test/wrap/thrown.cc
EXTRA_DIST += test/wrap/table.sh test/wrap/local.txt test/wrap/signatures.cc \
	test/wrap/signatures.txt

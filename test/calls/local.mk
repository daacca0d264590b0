TESTS += test/calls/table.sh
EXTRA_DIST += test/calls/table.sh test/calls/local.txt test/calls/newer.c test/calls/signatures.cc \
	test/calls/signatures.txt

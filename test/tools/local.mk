TESTS += test/tools/tools.sh
EXTRA_DIST += test/tools/tools.sh

TESTS += test/manual/code.sh
EXTRA_DIST += test/manual/code.sh test/manual/blocks.sh test/manual/blocks.awk

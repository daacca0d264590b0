TESTS += test/release/release.sh
EXTRA_DIST += test/release/release.sh test/release/serial.c test/release/ranks.c \
	test/release/fields.py test/release/1.0.tar.gz test/release/symbols.txt \
	test/release/fields.txt test/release/files.txt test/release/late.c

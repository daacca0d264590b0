TESTS += test/interpose/report.sh test/interpose/dropin.sh test/interpose/global.sh
EXTRA_DIST += test/interpose/global.sh test/interpose/global_resync.c \
	test/interpose/global_resync.py test/interpose/global_origin.c \
	test/interpose/global_uncovered.c
EXTRA_DIST += test/interpose/dropin.sh test/interpose/dropin.c test/interpose/dropin.F90 \
	test/interpose/global.c test/interpose/global.F90 test/interpose/plugin.c
EXTRA_DIST += test/interpose/report.sh test/interpose/report.py test/interpose/late.c \
	test/interpose/late.F90 test/interpose/late.py test/interpose/signatures.cc \
	test/interpose/stacked.c

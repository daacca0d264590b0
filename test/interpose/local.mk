TESTS += test/interpose/dropin.sh test/interpose/global.sh
EXTRA_DIST += test/interpose/global.sh
EXTRA_DIST += test/interpose/dropin.sh test/interpose/dropin.c test/interpose/dropin.F90 \
	test/interpose/global.c test/interpose/global.F90 test/interpose/plugin.c

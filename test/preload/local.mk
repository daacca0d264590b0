TESTS += test/preload/dropin.sh test/preload/global.sh \
	test/preload/chances.sh
TESTS += test/preload/global_alone.sh
alone_tests += test/preload/global_alone.sh
EXTRA_DIST += test/preload/chances.sh test/preload/global_alone.sh test/preload/global_common.sh
EXTRA_DIST += test/preload/global.sh test/preload/global_resync.c \
	test/preload/global_resync.py test/preload/global_origin.c \
	test/preload/global_uncovered.c
EXTRA_DIST += test/preload/dropin.sh test/preload/dropin.c test/preload/dropin.F90 \
	test/preload/global.c test/preload/global.F90 test/preload/plugin.c
EXTRA_DIST += test/preload/dropin_malloc.c test/preload/dropin_openmp.c \
	test/preload/dropin_openmp.f90

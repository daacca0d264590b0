unit_tests = test/unit/span test/unit/sampler test/unit/gettimeofday
if CHECK
check_PROGRAMS += $(unit_tests)
TESTS += $(unit_tests)
else
TESTS += test/unit/no_check.sh
endif
test_unit_span_CFLAGS = $(check_cflags)
test_unit_span_LDADD = $(CHECK_LIBS)
test_unit_sampler_CFLAGS = $(check_cflags)
test_unit_sampler_LDADD = $(CHECK_LIBS)
test_unit_gettimeofday_CFLAGS = $(check_cflags)
test_unit_gettimeofday_LDADD = $(CHECK_LIBS)

TESTS += test/unit/tools.sh test/mpi/dropin.sh
EXTRA_DIST += test/unit/no_check.sh test/unit/tools.sh test/mpi/launch.sh test/mpi/dropin.sh \
	test/mpi/dropin.c test/mpi/dropin.F90

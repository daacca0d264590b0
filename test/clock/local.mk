# The simulators compile the clock's source themselves, so they run whatever kind was configured.
simulators = test/clock/scenarios test/clock/gaps test/clock/properties test/clock/interleavings \
	test/clock/restore test/clock/seconds
simulator_headers = test/clock/machine.h test/clock/memory.h test/clock/sim_os.h \
	test/clock/sim_counter.h
if !WINDOWS
check_PROGRAMS += $(simulators) test/clock/stress
TESTS += $(simulators) test/clock/stress test/clock/outside.sh
endif
test_clock_scenarios_SOURCES = test/clock/scenarios.c $(simulator_headers)
test_clock_scenarios_CFLAGS = $(test_cflags)
test_clock_gaps_CFLAGS = $(test_cflags)
test_clock_properties_CFLAGS = $(test_cflags)
test_clock_interleavings_CFLAGS = $(test_cflags)
test_clock_restore_CFLAGS = $(test_cflags)
test_clock_seconds_CFLAGS = $(test_cflags)
test_clock_stress_CFLAGS = $(test_cflags)
test_clock_stress_LDADD = libwtime.la
EXTRA_DIST += test/clock/outside.sh test/clock/bad_clocks.c test/clock/user.c test/clock/trapped.c \
	test/clock/linking.c test/clock/mutants.sh test/clock/mutants.txt test/mutate.sh

PHONY += check-mutants
mutant_tests = test/clock/mutants.sh
check-mutants: all
	$(MAKE) $(AM_MAKEFLAGS) check-TESTS TESTS='$(mutant_tests)' check_PROGRAMS=

unit_tests = test/clock/span test/clock/sampler
if !WINDOWS
unit_tests += test/clock/gettimeofday test/clock/raw_choice
endif
check_PROGRAMS += $(unit_tests)
TESTS += $(unit_tests)
test_clock_span_CFLAGS = $(check_cflags)
test_clock_span_LDADD = $(CHECK_LIBS)
test_clock_sampler_CFLAGS = $(check_cflags)
test_clock_sampler_LDADD = $(CHECK_LIBS)
test_clock_raw_choice_CFLAGS = $(test_cflags)
test_clock_gettimeofday_CFLAGS = $(check_cflags)
test_clock_gettimeofday_LDADD = $(CHECK_LIBS)

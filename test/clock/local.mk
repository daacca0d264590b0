# The simulators compile the clock's source themselves, so they run whatever kind was configured.
simulators = test/fault/scenarios test/fault/properties test/fault/interleavings
simulator_headers = test/fault/machine.h test/fault/memory.h test/fault/sim_os.h \
	test/fault/sim_counter.h
if !WINDOWS
check_PROGRAMS += $(simulators) test/fault/stress
TESTS += $(simulators) test/fault/stress test/fault/outside.sh
endif
test_fault_scenarios_SOURCES = test/fault/scenarios.c $(simulator_headers)
test_fault_scenarios_CFLAGS = $(test_cflags)
test_fault_properties_CFLAGS = $(test_cflags)
test_fault_interleavings_CFLAGS = $(test_cflags)
test_fault_stress_CFLAGS = $(test_cflags)
test_fault_stress_LDADD = libwtime.la
EXTRA_DIST += test/fault/outside.sh test/fault/bad_clocks.c test/fault/user.c test/fault/trapped.c \
	test/fault/linking.c test/fault/mutants.sh test/fault/mutants.txt

PHONY += check-mutants
check-mutants:
	$(MAKE) $(AM_MAKEFLAGS) check-TESTS TESTS=test/fault/mutants.sh check_PROGRAMS=

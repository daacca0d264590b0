portable_tests += test/cross/contract
check_PROGRAMS += test/cross/contract
TESTS += test/cross/contract test/cross/configure.sh
test_cross_contract_CFLAGS = $(test_cflags)
test_cross_contract_LDADD = libwtime.la

# These two drive the Windows and macOS ports through fake system headers. The first
# needs 64-bit atomics, as the counters do.
if COUNTER
check_PROGRAMS += test/cross/qpc
TESTS += test/cross/qpc
endif
check_PROGRAMS += test/cross/mach
TESTS += test/cross/mach
test_cross_qpc_CFLAGS = $(test_cflags) -I$(srcdir)/test/cross/fake
test_cross_mach_CFLAGS = $(test_cross_qpc_CFLAGS)

EXTRA_DIST += test/cross/configure.sh \
	test/cross/matrix.sh test/cross/steps.sh test/cross/targets.sh test/cross/fake/itc.h \
	test/cross/fake/mach/mach_time.h test/cross/fake/msvc/stdio.h \
	test/cross/fake/msvc/string.h test/cross/fake/windows.h

PHONY += check-cross list-portable-tests
check-cross:
	@MAKE='$(MAKE)' JOBS='$(JOBS)' $(SHELL) $(srcdir)/test/cross/matrix.sh $(TARGETS)
list-portable-tests:
	@for test in $(portable_tests); do echo $${test%.exe}$(EXEEXT); done

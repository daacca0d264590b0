SH_LOG_DRIVER = $(LOG_DRIVER)
SH_LOG_COMPILER = $(SHELL)
AM_TESTS_ENVIRONMENT = export top_srcdir='$(abs_top_srcdir)' top_builddir='$(abs_top_builddir)' \
	CC='$(CC)' CXX='$(CXX)' CFLAGS='$(CFLAGS)' WTIME_KIND='$(WTIME_KIND)' \
	PROFILER='$(enable_profiler)'; unset WTIME_TIMER;
EXTRA_DIST += test/need-packages.sh test/packages.txt test/tap.sh test/expect.h test/random.h
EXTRA_DIST += test/fake_clock.h test/helpers.h test/debian-source.sh test/layout.sh
TESTS += test/layout.sh

# For test programs that use Check, which link $(CHECK_LIBS). expect.h serves both kinds.
check_cflags = $(test_cflags) $(CHECK_CFLAGS)

# The programs that `make check-cross` builds and runs on every target.
portable_tests =

# The scripts among TESTS that need two free CPUs. Even under `make -j`, each waits for all other
# tests, and for those before it in this list.
alone_tests =
alone_logs = $(filter $(alone_tests:.sh=.log),$(TEST_LOGS))
earlier_logs = $(filter-out $(alone_logs),$(TEST_LOGS))
run_last = $(eval $(1): $(earlier_logs))$(eval earlier_logs += $(1))
$(foreach log,$(alone_logs),$(call run_last,$(log)))

include test/clock/local.mk
include test/usage/local.mk
include test/loop/local.mk
include test/sync/local.mk
include test/mpi/local.mk
include test/preload/local.mk
include test/calls/local.mk
include test/tools/local.mk
include test/bindings/local.mk
include test/cross/local.mk
include test/install/local.mk
include test/embed/local.mk
include test/abi/local.mk
include test/manual/local.mk
include test/release/local.mk
include test/bench/local.mk

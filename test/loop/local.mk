# The tests of the benchmark loop.
loop_tests = test/loop/simulated test/loop/print
check_PROGRAMS += $(loop_tests)
TESTS += $(loop_tests) test/loop/locale.sh test/loop/ranks.sh
portable_tests += $(loop_tests)
EXTRA_DIST += test/loop/locale.sh test/loop/ranks.c test/loop/ranks.sh

test_loop_simulated_CFLAGS = $(test_cflags)
test_loop_simulated_LDADD = -lm
test_loop_print_CFLAGS = $(test_cflags)
test_loop_print_LDADD = libwtime.la

# Its targets, against Google Benchmark if that is installed.
BENCHES += bench-loop
PHONY += bench-loop bench-loop-core bench-loop-ranks
EXTRA_PROGRAMS += test/loop/chain test/loop/planted
EXTRA_DIST += test/loop/chain_google.cc test/loop/compare.sh
CLEANFILES += test/loop/chain_google
LOOP_ROUNDS = 30

test_loop_chain_SOURCES = test/loop/chain.c test/loop/chain.h
test_loop_chain_LDADD = libwtime.la
test_loop_chain_LDFLAGS = -no-install
test_loop_planted_SOURCES = test/loop/planted.c test/bench/sync_crystal.c
test_loop_planted_CFLAGS = $(test_cflags) $(MPI_CPPFLAGS)
test_loop_planted_LDADD = $(mpi_libs) $(DL_LIBS) -lm
test_loop_planted_LDFLAGS = -no-install

bench-loop:
	@for part in core ranks; do $(MAKE) $(AM_MAKEFLAGS) -s bench-loop-$$part || exit; done
bench-loop-core: test/loop/chain$(EXEEXT)
	@if flags=`$(PKG_CONFIG) --cflags --libs benchmark 2>/dev/null`; then \
	    $(CXX) -O2 -o test/loop/chain_google $(srcdir)/test/loop/chain_google.cc $$flags; fi
	@LC_ALL=C $(SHELL) $(srcdir)/test/loop/compare.sh '$(LOOP_ROUNDS)'
if MPI
bench-loop-ranks: test/loop/planted$(EXEEXT)
	@MPIEXEC="$(MPIEXEC)" $(SHELL) $(srcdir)/test/bench/sync.sh planted
else
bench-loop-ranks:
	@echo "bench-loop-ranks skipped: this build has no MPI"
endif

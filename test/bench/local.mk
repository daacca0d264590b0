# BENCHES names targets; they run one at a time, whatever -j says.
PHONY += bench
bench: all
	@status=0; for bench in $(BENCHES); do $(MAKE) $(AM_MAKEFLAGS) -s $$bench || status=1; done; \
	exit $$status

include test/bench/clock.mk
include test/bench/sync.mk

EXTRA_PROGRAMS += test/bench/regions
test_bench_regions_CFLAGS = $(test_cflags)
test_bench_regions_LDADD = libwtime.la
BENCHES += bench-regions
PHONY += bench-regions
bench-regions: test/bench/regions$(EXEEXT)
	test/bench/regions$(EXEEXT)

if PRELOAD
BENCHES += bench-calls bench-late
endif
PHONY += bench-calls bench-late
EXTRA_DIST += test/bench/calls.c test/bench/calls.sh test/bench/late.c test/bench/late.sh
bench-calls: all
	@$(AM_TESTS_ENVIRONMENT) $(SHELL) $(srcdir)/test/bench/calls.sh
bench-late: all
	@$(AM_TESTS_ENVIRONMENT) $(SHELL) $(abs_srcdir)/test/bench/late.sh

EXTRA_PROGRAMS += profiler/test/bench/regions
profiler_test_bench_regions_CFLAGS = $(profiler_test_cflags)
profiler_test_bench_regions_LDADD = libwtime.la
BENCHES += bench-regions
PHONY += bench-regions
bench-regions: profiler/test/bench/regions$(EXEEXT)
	profiler/test/bench/regions$(EXEEXT)

if PRELOAD
BENCHES += bench-calls bench-late
endif
PHONY += bench-calls bench-late
EXTRA_DIST += profiler/test/bench/calls.c profiler/test/bench/calls.sh profiler/test/bench/late.c profiler/test/bench/late.sh
bench-calls: all
	@$(AM_TESTS_ENVIRONMENT) $(SHELL) $(srcdir)/profiler/test/bench/calls.sh
bench-late: all
	@$(AM_TESTS_ENVIRONMENT) $(SHELL) $(abs_srcdir)/profiler/test/bench/late.sh

# BENCHES names targets; they run one at a time, whatever -j says.
PHONY += bench
bench: all
	@status=0; for bench in $(BENCHES); do $(MAKE) $(AM_MAKEFLAGS) -s $$bench || status=1; done; \
	exit $$status

BENCHES += bench-clock
PHONY += bench-clock bench-clock-dense bench-clock-gaps bench-clock-first bench-clock-accuracy
EXTRA_DIST += test/bench/abseil.cc test/bench/clock_plot.awk
CLEANFILES += test/bench/abseil.so
BENCH_SECONDS = 10
BENCH_THREADS = 1 2
BENCH_GAPS_US = 1 10 100 300 1000 3000 10000 100000 1000000

EXTRA_PROGRAMS += test/bench/clock-cost test/bench/clock-gaps test/bench/clock-cold \
	test/bench/clock-accuracy
test_bench_clock_cost_SOURCES = test/bench/clock_cost.c test/bench/bench.h
test_bench_clock_cost_CFLAGS = $(test_cflags)
test_bench_clock_cost_LDADD = libwtime.la -ldl
test_bench_clock_gaps_SOURCES = test/bench/clock_gaps.c
test_bench_clock_gaps_CFLAGS = $(test_cflags)
test_bench_clock_gaps_LDADD = libwtime.la -ldl -lm
test_bench_clock_cold_SOURCES = test/bench/clock_cold.c
test_bench_clock_cold_LDADD = libwtime.la
test_bench_clock_accuracy_SOURCES = test/bench/clock_accuracy.c
test_bench_clock_accuracy_CFLAGS = $(test_cflags)
test_bench_clock_accuracy_LDADD = libwtime.la -lm

if COUNTER
bench-clock:
	@for part in dense gaps first accuracy; do \
	    $(MAKE) $(AM_MAKEFLAGS) -s bench-clock-$$part || exit; done
bench-clock-dense: $(lib_LTLIBRARIES) test/bench/clock-cost
	@if flags=`$(PKG_CONFIG) --cflags --libs absl_time 2>/dev/null`; then \
	    $(CXX) -O2 -shared -fPIC -o test/bench/abseil.so $(srcdir)/test/bench/abseil.cc $$flags; fi
	@test/bench/clock-cost .libs/libwtime-preload.so ./test/bench/abseil.so
bench-clock-gaps: $(lib_LTLIBRARIES) test/bench/clock-gaps
	@for threads in $(BENCH_THREADS); do \
	    test/bench/clock-gaps .libs/libwtime-preload.so $$threads $(BENCH_GAPS_US) || exit; done
bench-clock-first: test/bench/clock-cold
	@test/bench/clock-cold
	@size src/clock/libwtime_la-*.o | \
	    $(AWK) '{ bytes += $$2 + $$3 } END { print "State of the clock:", bytes, "bytes (target 1024)" }'
bench-clock-accuracy: test/bench/clock-accuracy
	@test/bench/clock-accuracy '$(BENCH_SECONDS)'
else
bench-clock:
	@echo "bench-clock skipped: timer kind $(WTIME_KIND) has no counter"
endif

EXTRA_PROGRAMS += test/bench/regions
test_bench_regions_CFLAGS = $(test_cflags)
test_bench_regions_LDADD = libwtime.la
BENCHES += bench-regions
PHONY += bench-regions
bench-regions: test/bench/regions$(EXEEXT)
	test/bench/regions$(EXEEXT)

if COROUTINES
BENCHES += bench-sync-scale
endif
if MPI
if PRELOAD
BENCHES += bench-sync
endif
endif
if !WINDOWS
BENCHES += bench-sync-sockets
endif
PHONY += bench-sync bench-sync-scale bench-sync-sockets
EXTRA_PROGRAMS += test/bench/sync_use test/bench/sync_kept test/bench/sync_scale \
	test/bench/sync_sockets
EXTRA_DIST += test/bench/sync.sh test/bench/sync_plot.awk
CLEANFILES += sync-*.txt sync-*.svg

crystal_sources = test/bench/sync_crystal.c test/bench/sync_crystal.h test/bench/sync_median.h
test_bench_sync_use_SOURCES = test/bench/sync_use.c $(crystal_sources)
test_bench_sync_use_CFLAGS = $(test_cflags) $(MPI_CPPFLAGS)
test_bench_sync_use_LDADD = $(mpi_libs) $(DL_LIBS) -lm
test_bench_sync_use_LDFLAGS = -no-install
test_bench_sync_kept_SOURCES = test/bench/sync_kept.c $(crystal_sources)
test_bench_sync_kept_CFLAGS = $(test_bench_sync_use_CFLAGS)
test_bench_sync_kept_LDADD = $(test_bench_sync_use_LDADD)
test_bench_sync_kept_LDFLAGS = -no-install
test_bench_sync_scale_SOURCES = test/bench/sync_scale.c test/bench/sync_median.h $(network_sources)
test_bench_sync_scale_CFLAGS = $(test_cflags)
test_bench_sync_scale_LDADD = libwtime.la -lm
test_bench_sync_sockets_SOURCES = doc/examples/sockets.c $(crystal_sources)
test_bench_sync_sockets_CFLAGS = $(test_cflags)
test_bench_sync_sockets_LDADD = libwtime.la $(DL_LIBS) $(PTHREAD_FLAGS) -lm
test_bench_sync_sockets_LDFLAGS = -no-install

SYNC_SETUPS = costs memory tcp memory-sendrecv tcp-sendrecv
SYNC_SECONDS = 600
# Each is NETWORK:NODES:HOURS.
SYNC_SIMULATIONS = ethernet:64:24 ethernet:4096:1 fabric:64:1
MPIEXEC = `echo '$(MPICC)' | sed 's/\(.*\)mpicc/\1mpiexec/'`
bench-sync: all test/bench/sync_use$(EXEEXT) test/bench/sync_kept$(EXEEXT)
	@for setup in $(SYNC_SETUPS); do \
	    MPIEXEC="$(MPIEXEC)" $(SHELL) $(srcdir)/test/bench/sync.sh $$setup '$(SYNC_SECONDS)' || exit; done
bench-sync-sockets: test/bench/sync_sockets$(EXEEXT)
	@echo "Three processes on sockets, two with wandering crystals, for 30 s (target: median 1000 ns)"
	@FORKED_CRYSTALS=1 test/bench/sync_sockets$(EXEEXT) 3 30
bench-sync-scale: test/bench/sync_scale$(EXEEXT)
	@for job in $(SYNC_SIMULATIONS); do test/bench/sync_scale `echo $$job | tr : ' '` || exit; done

if PRELOAD
BENCHES += bench-calls bench-late
endif
PHONY += bench-calls bench-late
EXTRA_DIST += test/bench/calls.c test/bench/calls.sh test/bench/late.c test/bench/late.sh
bench-calls: all
	@$(AM_TESTS_ENVIRONMENT) $(SHELL) $(srcdir)/test/bench/calls.sh
bench-late: all
	@$(AM_TESTS_ENVIRONMENT) $(SHELL) $(abs_srcdir)/test/bench/late.sh

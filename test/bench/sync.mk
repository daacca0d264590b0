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

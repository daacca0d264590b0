BENCHES += bench-clock
PHONY += bench-clock bench-clock-dense bench-clock-gaps bench-clock-closing bench-clock-first \
	bench-clock-accuracy
EXTRA_DIST += test/bench/abseil.cc test/bench/clock_mpl.c test/bench/clock_plot.awk
CLEANFILES += test/bench/abseil.so test/bench/built_in.c test/bench/built_in.so
BENCH_SECONDS = 10
BENCH_THREADS = 1 2
BENCH_GAPS_US = 1 10 100 300 1000 3000 10000 100000 1000000

EXTRA_PROGRAMS += test/bench/clock-cost test/bench/clock-gaps test/bench/clock-cold \
	test/bench/clock-closing test/bench/clock-accuracy
test_bench_clock_cost_SOURCES = test/bench/clock_cost.c test/bench/bench.h
test_bench_clock_cost_CFLAGS = $(test_cflags)
test_bench_clock_cost_LDADD = libwtime.la -ldl
test_bench_clock_gaps_SOURCES = test/bench/clock_gaps.c
test_bench_clock_gaps_CFLAGS = $(test_cflags)
test_bench_clock_gaps_LDADD = libwtime.la -ldl -lm
test_bench_clock_closing_SOURCES = test/bench/clock_closing.c
test_bench_clock_closing_CFLAGS = $(test_cflags)
test_bench_clock_closing_LDADD = libwtime.la -ldl
test_bench_clock_cold_SOURCES = test/bench/clock_cold.c
test_bench_clock_cold_LDADD = libwtime.la
test_bench_clock_accuracy_SOURCES = test/bench/clock_accuracy.c
test_bench_clock_accuracy_CFLAGS = $(test_cflags)
test_bench_clock_accuracy_LDADD = libwtime.la -lm

if COUNTER
bench-clock:
	@for part in dense gaps closing first accuracy; do \
	    $(MAKE) $(AM_MAKEFLAGS) -s bench-clock-$$part || exit; done
# built_in.so stands in for MPI libraries that are built on wtime. It has our MPI_Wtime for Open MPI,
# without Open MPI's headers, the same for MPICH, and a hidden copy of the clock.
bench-clock-dense: $(lib_LTLIBRARIES) single test/bench/clock-cost
	@if flags=`$(PKG_CONFIG) --cflags --libs absl_time 2>/dev/null`; then \
	    $(CXX) -O2 -shared -fPIC -o test/bench/abseil.so $(srcdir)/test/bench/abseil.cc $$flags; fi
	@sed '/"ompi/d; /SPC_RECORD/d; /OPAL_CR/d' $(srcdir)/src/bindings/openmpi/wtime.c \
	    >test/bench/built_in.c
	@$(CC) -O2 -shared -fPIC -Isingle -I$(srcdir)/include -DWTIME_WITH_PREFIX=host_ \
	    -DWTIME_WITH_TIMER=$(WTIME_KIND) -o test/bench/built_in.so test/bench/built_in.c \
	    $(srcdir)/test/bench/clock_mpl.c single/wtime.c
	@test/bench/clock-cost .libs/libwtime-preload.so ./test/bench/built_in.so ./test/bench/abseil.so
bench-clock-closing: $(lib_LTLIBRARIES) test/bench/clock-closing
	@test/bench/clock-closing .libs/libwtime-preload.so
bench-clock-gaps: $(lib_LTLIBRARIES) test/bench/clock-gaps
	@for threads in $(BENCH_THREADS); do \
	    test/bench/clock-gaps .libs/libwtime-preload.so $$threads $(BENCH_GAPS_US) || exit; done
bench-clock-first: test/bench/clock-cold
	@test/bench/clock-cold
	@size src/clock/.libs/libwtime_la-*.o | \
	    $(AWK) '{ bytes += $$2 + $$3 } END { print "State of the clock:", bytes, "bytes (target 1024)" }'
bench-clock-accuracy: test/bench/clock-accuracy
	@test/bench/clock-accuracy '$(BENCH_SECONDS)'
else
bench-clock:
	@echo "bench-clock skipped: timer kind $(WTIME_KIND) has no counter"
endif

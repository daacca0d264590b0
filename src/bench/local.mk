# The benchmark loop.
measure_sources += src/bench/loop.c src/bench/print.c src/bench/run.h src/bench/statistics.c
pkginclude_HEADERS += include/wtime/bench.h
dist_man_MANS += doc/man/wtime_bench.3
EXTRA_DIST += doc/benchmarks.md

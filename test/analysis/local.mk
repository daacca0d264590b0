simulated_job_sources = test/analysis/job.c test/analysis/job.h
simulated_job_libs = libwtime-job-report.la libwtime-report.la libwtime.la -lm
spread_sources = $(simulated_job_sources) test/analysis/spread.c test/analysis/spread.h

if PRELOAD
if COROUTINES
check_PROGRAMS += test/analysis/causes
TESTS += test/analysis/causes
BENCHES += bench-analysis
endif
endif
test_analysis_causes_SOURCES = test/analysis/causes.c $(spread_sources)
test_analysis_causes_CFLAGS = $(test_cflags)
test_analysis_causes_LDADD = $(simulated_job_libs)

EXTRA_PROGRAMS += test/bench/analysis
test_bench_analysis_SOURCES = test/bench/analysis.c $(spread_sources)
test_bench_analysis_CFLAGS = $(test_cflags)
test_bench_analysis_LDADD = $(simulated_job_libs)
PHONY += bench-analysis
ANALYSIS_RANKS = 10000
bench-analysis: test/bench/analysis
	@test/bench/analysis '$(ANALYSIS_RANKS)'

simulated_job_sources = profiler/test/analysis/job.c profiler/test/analysis/job.h
simulated_job_libs = libwtime-job-report.la libwtime-base.la libwtime.la -lm
spread_sources = $(simulated_job_sources) profiler/test/analysis/spread.c profiler/test/analysis/spread.h

if PRELOAD
if COROUTINES
check_PROGRAMS += profiler/test/analysis/causes
TESTS += profiler/test/analysis/causes
BENCHES += bench-analysis
endif
endif
profiler_test_analysis_causes_SOURCES = profiler/test/analysis/causes.c $(spread_sources)
profiler_test_analysis_causes_CFLAGS = $(profiler_test_cflags)
profiler_test_analysis_causes_LDADD = $(simulated_job_libs)

if PRELOAD
check_PROGRAMS += profiler/test/analysis/blame profiler/test/analysis/cpu_use
TESTS += profiler/test/analysis/blame profiler/test/analysis/cpu_use
endif
profiler_test_analysis_blame_SOURCES = profiler/test/analysis/blame.c $(simulated_job_sources)
profiler_test_analysis_blame_CFLAGS = $(profiler_test_cflags)
profiler_test_analysis_blame_LDADD = $(simulated_job_libs)
profiler_test_analysis_cpu_use_CFLAGS = $(profiler_test_cflags)

if PRELOAD
check_PROGRAMS += profiler/test/analysis/matching
TESTS += profiler/test/analysis/matching
mutant_tests += profiler/test/analysis/mutants.sh
endif
EXTRA_DIST += profiler/test/analysis/mutants.sh profiler/test/analysis/mutants.txt
profiler_test_analysis_matching_SOURCES = profiler/test/analysis/matching.c \
	profiler/test/analysis/hooked.c profiler/test/analysis/hooked.h $(simulated_job_sources) \
	profiler/wrap/collectives.c profiler/wrap/groups.c profiler/wrap/messages.c \
	profiler/wrap/objects.c profiler/wrap/requests.c
profiler_test_analysis_matching_CFLAGS = $(profiler_test_cflags)
profiler_test_analysis_matching_LDADD = $(simulated_job_libs) $(PTHREAD_FLAGS)

EXTRA_PROGRAMS += profiler/test/bench/analysis
profiler_test_bench_analysis_SOURCES = profiler/test/bench/analysis.c $(spread_sources)
profiler_test_bench_analysis_CFLAGS = $(profiler_test_cflags)
profiler_test_bench_analysis_LDADD = $(simulated_job_libs)
PHONY += bench-analysis
ANALYSIS_RANKS = 10000
bench-analysis: profiler/test/bench/analysis
	@profiler/test/bench/analysis '$(ANALYSIS_RANKS)'

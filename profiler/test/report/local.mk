check_PROGRAMS += profiler/test/report/settings
TESTS += profiler/test/report/settings
profiler_test_report_settings_CFLAGS = $(profiler_test_cflags)
profiler_test_report_settings_LDADD = libwtime-base.la

if !WINDOWS
check_PROGRAMS += profiler/test/report/subject profiler/test/report/merge
TESTS += profiler/test/report/files.sh profiler/test/report/endings.sh profiler/test/report/merge
endif
EXTRA_DIST += profiler/test/report/files.sh profiler/test/report/endings.sh profiler/test/report/subject.sh \
	profiler/test/report/signal_safe.txt profiler/test/report/tripwire.c

profiler_test_report_merge_CFLAGS = $(profiler_test_cflags)
profiler_test_report_merge_LDADD = libwtime-base.la

profiler_test_report_subject_CFLAGS = $(profiler_test_cflags)
profiler_test_report_subject_LDADD = libwtime.la
# No wrapper script, which would write to the descriptors and folders under test.
profiler_test_report_subject_LDFLAGS = -no-install

if PRELOAD
check_PROGRAMS += profiler/test/report/records profiler/test/report/copies
TESTS += profiler/test/report/records profiler/test/report/copies profiler/test/report/jobs.sh
BENCHES += bench-records
endif
EXTRA_DIST += profiler/test/report/jobs.sh profiler/test/report/ranks.c profiler/test/report/version1.tar.gz \
	profiler/test/report/fuzz.c profiler/test/report/fuzz.sh
saving_sources = profiler/test/report/saving.h profiler/test/analysis/job.c profiler/test/analysis/job.h
profiler_test_report_records_SOURCES = profiler/test/report/records.c profiler/test/report/reading.h $(saving_sources)
profiler_test_report_records_CFLAGS = $(profiler_test_cflags)
profiler_test_report_records_LDADD = $(simulated_job_libs)

profiler_test_report_copies_SOURCES = profiler/test/report/copies.c \
	profiler/regions/copy_schedule.c $(saving_sources)
profiler_test_report_copies_CFLAGS = $(profiler_test_cflags)
profiler_test_report_copies_LDADD = $(simulated_job_libs)

EXTRA_PROGRAMS += profiler/test/bench/records
profiler_test_bench_records_SOURCES = profiler/test/bench/records.c $(saving_sources)
profiler_test_bench_records_CFLAGS = $(profiler_test_cflags)
profiler_test_bench_records_LDADD = $(simulated_job_libs)
PHONY += bench-records fuzz
bench-records: profiler/test/bench/records wtime-report
	@folder=$$(mktemp -d) && trap 'rm -rf "$$folder"' EXIT && \
	    profiler/test/bench/records ./wtime-report "$$folder" 4096

FUZZ_SECONDS = 300
fuzz: libwtime.la
	$(SHELL) $(srcdir)/profiler/test/report/fuzz.sh $(srcdir) $(FUZZ_SECONDS)

EXTRA_DIST += profiler/test/report/slurm.sh profiler/test/report/steps.c
PHONY += check-slurm
check-slurm:
	@$(MAKE) $(AM_MAKEFLAGS) check TESTS=profiler/test/report/slurm.sh check_PROGRAMS=

check_PROGRAMS += test/report/settings
TESTS += test/report/settings
test_report_settings_CFLAGS = $(test_cflags)
test_report_settings_LDADD = libwtime-report.la

if !WINDOWS
check_PROGRAMS += test/report/subject test/report/merge
TESTS += test/report/files.sh test/report/endings.sh test/report/merge
endif
EXTRA_DIST += test/report/files.sh test/report/endings.sh test/report/subject.sh

test_report_merge_CFLAGS = $(test_cflags)
test_report_merge_LDADD = libwtime-report.la

test_report_subject_CFLAGS = $(test_cflags)
test_report_subject_LDADD = libwtime.la
# No wrapper script, which would write to the descriptors and folders under test.
test_report_subject_LDFLAGS = -no-install

if PRELOAD
check_PROGRAMS += test/report/records
TESTS += test/report/records test/report/jobs.sh
BENCHES += bench-records
endif
EXTRA_DIST += test/report/jobs.sh test/report/ranks.c test/report/version1.tar.gz \
	test/report/fuzz.c test/report/fuzz.sh
saving_sources = test/report/saving.h test/analysis/job.c test/analysis/job.h
test_report_records_SOURCES = test/report/records.c test/report/reading.h $(saving_sources)
test_report_records_CFLAGS = $(test_cflags)
test_report_records_LDADD = $(simulated_job_libs)

EXTRA_PROGRAMS += test/bench/records
test_bench_records_SOURCES = test/bench/records.c $(saving_sources)
test_bench_records_CFLAGS = $(test_cflags)
test_bench_records_LDADD = $(simulated_job_libs)
PHONY += bench-records fuzz
bench-records: test/bench/records wtime-report
	@folder=$$(mktemp -d) && trap 'rm -rf "$$folder"' EXIT && \
	    test/bench/records ./wtime-report "$$folder" 4096

FUZZ_SECONDS = 300
fuzz: libwtime.la
	$(SHELL) $(srcdir)/test/report/fuzz.sh $(srcdir) $(FUZZ_SECONDS)

# These run on every cross target and under Wine too.
measure_portable_tests = test/measure/stopwatch test/measure/usage test/measure/profile
measure_native_tests =
if WINDOWS
measure_portable_tests += test/measure/usage_windows
else
measure_native_tests += test/measure/race test/measure/files.sh test/measure/programs.sh
check_PROGRAMS += test/measure/race test/measure/subject
endif
check_PROGRAMS += $(measure_portable_tests)
TESTS += $(measure_portable_tests) $(measure_native_tests)
EXTRA_DIST += test/measure/files.sh test/measure/programs.sh test/measure/fake_clock.h \
	test/measure/helpers.h

test_measure_stopwatch_CFLAGS = $(test_cflags)
test_measure_usage_windows_CFLAGS = $(test_cflags)
test_measure_usage_CFLAGS = $(test_cflags)
test_measure_usage_LDADD = libwtime.la
test_measure_race_CFLAGS = $(test_cflags)
test_measure_race_LDADD = libwtime.la
test_measure_profile_SOURCES = test/measure/profile.c $(profile_sources)
test_measure_profile_CFLAGS = $(test_cflags)
test_measure_subject_CFLAGS = $(test_cflags)
test_measure_subject_LDADD = libwtime.la
# No wrapper script, which would write to the descriptors and folders under test.
test_measure_subject_LDFLAGS = -no-install

EXTRA_PROGRAMS += test/bench/regions
test_bench_regions_CFLAGS = $(test_cflags)
test_bench_regions_LDADD = libwtime.la
BENCHES += bench-regions
PHONY += bench-regions
bench-regions: test/bench/regions$(EXEEXT)
	test/bench/regions$(EXEEXT)

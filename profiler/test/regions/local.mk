check_PROGRAMS += profiler/test/regions/profile
TESTS += profiler/test/regions/profile
portable_tests += profiler/test/regions/profile
if !WINDOWS
check_PROGRAMS += profiler/test/regions/race
TESTS += profiler/test/regions/race profiler/test/regions/programs.sh
endif
EXTRA_DIST += profiler/test/regions/programs.sh

profiler_test_regions_race_CFLAGS = $(profiler_test_cflags)
profiler_test_regions_race_LDADD = libwtime.la
profiler_test_regions_profile_SOURCES = profiler/test/regions/profile.c $(region_sources) \
	$(base_sources) src/clock/setting.c
profiler_test_regions_profile_CFLAGS = $(profiler_test_cflags)

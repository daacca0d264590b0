check_PROGRAMS += test/profile/profile
TESTS += test/profile/profile
portable_tests += test/profile/profile
if !WINDOWS
check_PROGRAMS += test/profile/race
TESTS += test/profile/race test/profile/programs.sh
endif
EXTRA_DIST += test/profile/programs.sh test/profile/fake_clock.h test/profile/helpers.h

test_profile_race_CFLAGS = $(test_cflags)
test_profile_race_LDADD = libwtime.la
test_profile_profile_SOURCES = test/profile/profile.c $(profile_sources) $(report_sources) \
	src/clock/setting.c src/base/decimal.c
test_profile_profile_CFLAGS = $(test_cflags)

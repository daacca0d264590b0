usage_tests = test/usage/stopwatch test/usage/usage
if WINDOWS
usage_tests += test/usage/usage_windows
endif
check_PROGRAMS += $(usage_tests)
TESTS += $(usage_tests)
portable_tests += $(usage_tests)

test_usage_stopwatch_CFLAGS = $(test_cflags)
test_usage_usage_windows_CFLAGS = $(test_cflags)
test_usage_usage_CFLAGS = $(test_cflags)
test_usage_usage_LDADD = libwtime.la

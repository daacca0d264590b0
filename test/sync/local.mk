sync_portable_tests = test/sync/wire test/sync/mapping test/sync/history
portable_tests += $(sync_portable_tests)
sync_tests = $(sync_portable_tests)
if WIDE_ATOMICS
if !WINDOWS
sync_tests += test/sync/switching test/sync/switching_narrow
endif
endif
if COROUTINES
sync_tests += test/sync/simulated test/sync/kept
endif
check_PROGRAMS += $(sync_tests)
TESTS += $(sync_tests) test/sync/example.sh
EXTRA_DIST += test/sync/example.sh

test_sync_wire_CFLAGS = $(test_cflags)
test_sync_wire_LDADD = libwtime.la
test_sync_mapping_CFLAGS = $(test_cflags)
test_sync_mapping_LDADD = libwtime.la
test_sync_history_CFLAGS = $(test_cflags)
test_sync_history_LDADD = libwtime.la
test_sync_switching_CFLAGS = $(test_cflags)
test_sync_switching_narrow_CFLAGS = $(test_cflags)
network_sources = test/sync/network.c test/sync/network.h
test_sync_simulated_SOURCES = test/sync/simulated.c $(network_sources)
test_sync_simulated_CFLAGS = $(test_cflags)
test_sync_simulated_LDADD = libwtime.la -lm
test_sync_kept_SOURCES = test/sync/kept.c $(network_sources)
test_sync_kept_CFLAGS = $(test_cflags)
test_sync_kept_LDADD = libwtime.la -lm

if PRELOAD
check_PROGRAMS += profiler/test/format/made_up profiler/test/format/hangs
check_LTLIBRARIES = profiler/test/format/libwtime-sites.la
TESTS += profiler/test/format/formats.sh profiler/test/format/sites.sh profiler/test/format/hangs
TESTS += profiler/test/format/open_calls.sh
endif
EXTRA_DIST += profiler/test/format/formats.sh profiler/test/format/formats.py profiler/test/format/sites.sh \
	profiler/test/format/sites.py profiler/test/format/site_c.c profiler/test/format/site_cxx.cc \
	profiler/test/format/site_fortran.f90 profiler/test/format/site_library.c \
	profiler/test/format/site_user.c profiler/test/format/open_calls.c \
	profiler/test/format/open_calls.sh

profiler_test_format_made_up_CFLAGS = $(profiler_test_cflags)
profiler_test_format_made_up_LDADD = libwtime-job-report.la libwtime-base.la

# The -rpath makes it a shared library, though it is never installed.
profiler_test_format_libwtime_sites_la_SOURCES = profiler/test/format/site_mpi.c \
	profiler/wrap/code_map.c profiler/wrap/python.c profiler/wrap/sites.c profiler/wrap/stack.c
profiler_test_format_libwtime_sites_la_CFLAGS = $(profiler_test_cflags)
profiler_test_format_libwtime_sites_la_LDFLAGS = -rpath $(libdir) -avoid-version
profiler_test_format_libwtime_sites_la_LIBADD = $(wtime_report_LDADD)

profiler_test_format_hangs_CFLAGS = $(profiler_test_cflags)
profiler_test_format_hangs_LDADD = $(wtime_report_LDADD)

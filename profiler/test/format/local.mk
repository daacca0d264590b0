if PRELOAD
check_PROGRAMS += profiler/test/format/made_up
TESTS += profiler/test/format/formats.sh profiler/test/format/sites.sh
endif
EXTRA_DIST += profiler/test/format/formats.sh profiler/test/format/formats.py profiler/test/format/sites.sh \
	profiler/test/format/sites.py profiler/test/format/site_mpi.c profiler/test/format/site_c.c profiler/test/format/site_cxx.cc \
	profiler/test/format/site_fortran.f90

profiler_test_format_made_up_CFLAGS = $(profiler_test_cflags)
profiler_test_format_made_up_LDADD = libwtime-job-report.la libwtime-base.la

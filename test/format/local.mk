if PRELOAD
check_PROGRAMS += test/format/made_up
TESTS += test/format/formats.sh test/format/sites.sh
endif
EXTRA_DIST += test/format/formats.sh test/format/formats.py test/format/sites.sh \
	test/format/sites.py test/format/site_mpi.c test/format/site_c.c test/format/site_cxx.cc \
	test/format/site_fortran.f90

test_format_made_up_CFLAGS = $(test_cflags)
test_format_made_up_LDADD = libwtime-job-report.la libwtime-report.la

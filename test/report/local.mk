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

# The profiler adds its files to the timer's libraries and tools. A folder includes only those
# that come before it here.
AM_CPPFLAGS += -I$(srcdir)/profiler

# The records of a job, their analysis and the formats, none of which knows MPI.
if PRELOAD
noinst_LTLIBRARIES += libwtime-job-report.la
endif
libwtime_job_report_la_SOURCES =
libwtime_job_report_la_LIBADD = $(DL_LIBS) -lm

include profiler/output/local.mk
include profiler/regions/local.mk
include profiler/regions/fortran/local.mk
include profiler/record/local.mk
include profiler/wrap/local.mk
include profiler/analysis/local.mk
include profiler/format/local.mk
include profiler/job/local.mk
include profiler/tools/local.mk
include profiler/doc/local.mk
include profiler/test/local.mk

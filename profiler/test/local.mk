profiler_test_cflags = $(test_cflags) -I$(srcdir)/profiler/test

include profiler/test/regions/local.mk
include profiler/test/report/local.mk
include profiler/test/format/local.mk
include profiler/test/analysis/local.mk
include profiler/test/suites/local.mk
include profiler/test/wrap/local.mk
include profiler/test/bench/local.mk

EXTRA_DIST += profiler/test/suites/suites.sh profiler/test/suites/verdicts.py profiler/test/suites/nap.c

SUITES_CACHE = build-suites
PHONY += check-suites
check-suites: all
	@$(AM_TESTS_ENVIRONMENT) $(SHELL) $(srcdir)/profiler/test/suites/suites.sh '$(SUITES_CACHE)'

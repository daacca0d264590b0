EXTRA_DIST += test/suites/suites.sh test/suites/verdicts.py test/suites/nap.c

SUITES_CACHE = build-suites
PHONY += check-suites
check-suites: all
	@$(AM_TESTS_ENVIRONMENT) $(SHELL) $(srcdir)/test/suites/suites.sh '$(SUITES_CACHE)'

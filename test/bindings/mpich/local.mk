pkginclude_HEADERS += include/wtime/mpid.h include/wtime/mpl.h
dist_man_MANS += doc/man/wtime_mpid.3 doc/man/wtime_mpl.3

check_PROGRAMS += test/mpich/adapters
TESTS += test/mpich/adapters
test_mpich_adapters_CFLAGS = $(test_cflags)

EXTRA_DIST += doc/mpich.md test/mpich/check.sh test/mpich/proof.sh test/mpich/cost.c \
	test/mpich/step.c test/mpich/mpl_timer.h

MPICH_CACHE = build-mpich
PHONY += check-mpich
check-mpich:
	@MAKE='$(MAKE)' JOBS='$(JOBS)' $(SHELL) $(srcdir)/test/mpich/check.sh '$(MPICH_CACHE)'

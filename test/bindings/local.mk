TESTS += test/bindings/languages.sh
EXTRA_DIST += test/bindings/languages.sh test/bindings/chrono.cpp test/bindings/module.f90 \
	test/bindings/module_mpi.F90
if FORTRAN
AM_TESTS_ENVIRONMENT += export WTIME_FC='$(FC)';
endif

check_PROGRAMS += test/bindings/mpich/adapters
TESTS += test/bindings/mpich/adapters
test_bindings_mpich_adapters_CFLAGS = $(test_cflags)

EXTRA_DIST += test/bindings/mpich/check.sh test/bindings/mpich/proof.sh test/bindings/mpich/cost.c \
	test/bindings/mpich/step.c

MPICH_CACHE = build-mpich
PHONY += check-mpich
check-mpich:
	@MAKE='$(MAKE)' JOBS='$(JOBS)' $(SHELL) $(srcdir)/test/bindings/mpich/check.sh '$(MPICH_CACHE)'

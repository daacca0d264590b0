TESTS += test/bindings/languages.sh test/bindings/headers.sh test/bindings/plugin.sh
EXTRA_DIST += test/bindings/languages.sh test/bindings/chrono.cpp test/bindings/module.f90 \
	test/bindings/module_mpi.F90 test/bindings/module_regions.f90 \
	test/bindings/headers.sh test/bindings/headers.c \
	test/bindings/plugin.sh test/bindings/plugin.c test/bindings/plugin_host.c
if FORTRAN
AM_TESTS_ENVIRONMENT += export WTIME_FC='$(FC)';
endif

check_PROGRAMS += test/bindings/mpich/adapters
TESTS += test/bindings/mpich/adapters
test_bindings_mpich_adapters_CFLAGS = $(test_cflags)

EXTRA_DIST += test/bindings/mpich/check.sh test/bindings/mpich/proof.sh \
	test/bindings/openmpi/check.sh test/bindings/openmpi/proof.sh test/bindings/openmpi/reads.c \
	test/bindings/host/build.sh test/bindings/host/compare.sh test/bindings/host/cost.c \
	test/bindings/host/step.c

# The headers under a newer compiler than the system's: CLANG, or else conda-forge's Clang 22.
PHONY += check-newer-clang
check-newer-clang:
	@clang='$(CLANG)'; : "$${clang:=$(abs_builddir)/build-clang/bin/clang-22}"; \
	command -v "$$clang" >/dev/null || test -n '$(CLANG)' || \
	    micromamba create -qy -p '$(abs_builddir)/build-clang' --override-channels -c conda-forge clang-22; \
	"$$clang" --version && TEST_COMPILERS=$$clang \
	    $(MAKE) $(AM_MAKEFLAGS) check-TESTS TESTS=test/bindings/headers.sh check_PROGRAMS=

MPICH_CACHE = build-mpich
PHONY += check-mpich
check-mpich:
	@MAKE='$(MAKE)' JOBS='$(JOBS)' $(SHELL) $(srcdir)/test/bindings/mpich/check.sh '$(MPICH_CACHE)'

OPENMPI_CACHE = build-openmpi
PHONY += check-openmpi
check-openmpi:
	@MAKE='$(MAKE)' JOBS='$(JOBS)' $(SHELL) $(srcdir)/test/bindings/openmpi/check.sh '$(OPENMPI_CACHE)'

TESTS += test/mpi/abi.sh test/mpi/sync.sh
AM_TESTS_ENVIRONMENT += export MPICC='$(MPICC)';
EXTRA_DIST += test/mpi/launch.sh test/mpi/sync.sh test/mpi/library.c test/mpi/merge.c \
	test/mpi/merge.py test/mpi/skew.c test/mpi/skew.h test/mpi/session.c
EXTRA_DIST += test/mpi/abi.sh test/mpi/abi.c test/mpi/acme_mpi.c test/mpi/acme_mpi.h \
	test/mpi/relative_mpi.c test/mpi/relative_user.c test/mpi/stub_mpi.c test/mpi/newer.sh

PHONY += check-newer-mpis
check-newer-mpis: all
	@$(AM_TESTS_ENVIRONMENT) MAKE='$(MAKE)' $(SHELL) $(srcdir)/test/mpi/newer.sh

TESTS += test/mpi/sync.sh
AM_TESTS_ENVIRONMENT += export MPICC='$(MPICC)';
EXTRA_DIST += test/mpi/launch.sh test/mpi/sync.sh test/mpi/library.c test/mpi/merge.c \
	test/mpi/merge.py test/mpi/skew.c test/mpi/skew.h

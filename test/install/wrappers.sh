# shellcheck shell=sh disable=SC2034,SC2154 # the variables are launch.sh's and the tests'
# Sourced after launch.sh: selects the MPI that wtime was configured with. If there is none, the
# variables name programs that do not exist, and the tests that need them are skipped.
: "${MPICC:=a-configured-mpicc}"
use_mpi "$(abi_of "$MPICC")" || mpifort=its-mpifort mpiexec=its-mpiexec
mpicxx=$(echo "$MPICC" | sed 's/\(.*\)mpicc/\1mpicxx/')

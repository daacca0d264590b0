#!/bin/sh
# The MPI tests under conda-forge's MPICH 5, Open MPI 5, MVAPICH and Intel MPI. It needs micromamba,
# unless MPICH5, OPENMPI5, MVAPICH and INTEL_MPI name the folders where those are installed.
# NEWER_MPIS chooses among the parts, and NEWER_TESTS among the tests.
set -eu
: "${top_srcdir:?run this through make check-newer-mpis}" "${top_builddir:?}" "${MAKE:?}"
: "${NEWER_MPIS:=mpich openmpi mvapich intel standard_abi}"
: "${NEWER_TESTS:=$(cd "$top_srcdir" && grep -l '^ *each_mpi ' test/mpi/*.sh test/preload/*.sh profiler/test/wrap/*.sh)}"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# These builds look for conda's own compilers and network cards unless they are told otherwise.
export MPICH_CC="$CC" OMPI_CC="$CC" OMPI_FC=gfortran FI_PROVIDER=tcp OMPI_MCA_btl=self,sm

# fetch PACKAGE=VERSION OTHER...: prints the folder that they are installed in.
fetch() {
    folder=$top_builddir/build-${1%=*}-${1#*=}
    [ -x "$folder/bin/mpiexec" ] ||
        micromamba create -q -y -p "$folder" --override-channels -c conda-forge "$@" >&2 || exit
    echo "$folder"
}

# The Fortran modules of MPICH and MVAPICH are from a newer gfortran than the system's.
find_mpich() {
    MPICH5=${MPICH5:-$(fetch mpich=5 gfortran)}
    export MPICH_FC="${MPICH_FC:-$MPICH5/bin/gfortran}"
}

# run_tests FOLDER WRAPPER...: under the MPI whose libraries are in FOLDER/lib.
run_tests() {
    libraries=$1/lib
    shift
    # shellcheck disable=SC2086,SC2116 # a list of words, on one line
    TEST_MPICCS=$* LD_LIBRARY_PATH=$libraries \
        $MAKE -s check TESTS="$(echo $NEWER_TESTS)" check_PROGRAMS= || failed="$failed $part"
}

part_mpich() {
    find_mpich
    run_tests "$MPICH5" "$MPICH5/bin/mpicc" "$MPICH5/bin/mpicc_abi"
}

part_openmpi() {
    OPENMPI5=${OPENMPI5:-$(fetch openmpi=5)}
    run_tests "$OPENMPI5" "$OPENMPI5/bin/mpicc"
}

part_mvapich() {
    find_mpich
    MVAPICH=${MVAPICH:-$(fetch mvapich=4)}
    run_tests "$MVAPICH" "$MVAPICH/bin/mpicc"
}

# conda-forge has only Intel's libraries and launcher. MPICH's headers are for the same two ABIs.
part_intel() {
    find_mpich
    INTEL_MPI=${INTEL_MPI:-$(fetch impi_rt=2021)}
    for abi in '' _abi; do
        cat >"$scratch/mpicc$abi" <<END
#!/bin/sh
[ "\$1" != -show ] || show=echo
exec \${show:-} $CC -I$MPICH5/include ${abi:+-DMPI_ABI} "\$@" -L$INTEL_MPI/lib -lmpi$abi
END
        chmod +x "$scratch/mpicc$abi"
    done
    ln -s "$INTEL_MPI"/bin/mpiexec "$INTEL_MPI"/bin/hydra_* "$scratch"
    export I_MPI_ROOT="$INTEL_MPI" I_MPI_FABRICS=shm
    run_tests "$INTEL_MPI" "$scratch/mpicc" "$scratch/mpicc_abi"
}

# libwtime-mpi and its Fortran library, built for the standard ABI.
part_standard_abi() {
    find_mpich
    $MAKE -s distdir distdir="$scratch/source" >/dev/null
    cd "$scratch"
    export LD_LIBRARY_PATH="$MPICH5/lib"
    source/configure -q --disable-static MPICC="$MPICH5/bin/mpicc_abi" LDFLAGS=-Wl,-z,defs >/dev/null
    $MAKE -s >/dev/null
    NEWER_TESTS=test/mpi/abi.sh
    run_tests "$MPICH5" "$MPICH5/bin/mpicc_abi" "$MPICH5/bin/mpicc"
}

failed=
for part in $NEWER_MPIS; do
    echo "check-newer-mpis: $part"
    cd "$top_builddir"
    "part_$part"
done
[ -z "$failed" ] || { echo "check-newer-mpis: tests failed under$failed" && exit 1; }

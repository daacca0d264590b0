#!/bin/sh
# The MPI tests under conda-forge's MPICH 5, with both of its ABIs, and Open MPI 5. It needs
# micromamba, unless MPICH5 and OPENMPI5 name the folders where those two are installed.
set -eu
: "${top_srcdir:?run this through make check-newer-mpis}" "${top_builddir:?}" "${MAKE:?}"

# fetch PACKAGE [OTHER]: prints the folder of its version 5.
fetch() {
    folder=$top_builddir/build-$1-5
    [ -x "$folder/bin/mpicc" ] ||
        micromamba create -q -y -p "$folder" --override-channels -c conda-forge "$1=5" ${2:+"$2"} >&2
    echo "$folder"
}

if [ -z "${MPICH5:+${OPENMPI5:-}}" ] && ! command -v micromamba >/dev/null; then
    echo "SKIP: check-newer-mpis needs micromamba, or MPICH5 and OPENMPI5"
    exit
fi
mpich=${MPICH5:-$(fetch mpich gfortran)} openmpi=${OPENMPI5:-$(fetch openmpi)}

# These builds look for conda's own compilers and network cards unless they are told otherwise.
export MPICH_CC="$CC" OMPI_CC="$CC" OMPI_FC=gfortran FI_PROVIDER=tcp
export MPICH_FC="${MPICH_FC:-$mpich/bin/gfortran}" # its modules are from a newer gfortran
export OMPI_MCA_btl=self,sm

tests=$(cd "$top_srcdir" && grep -l '^each_mpi\|^ *each_mpi ' test/mpi/*.sh test/preload/*.sh |
    grep -v 'launch\|newer' | tr '\n' ' ')
status=0
for set in "$mpich:mpicc mpicc_abi" "$openmpi:mpicc"; do
    prefix=${set%:*}
    TEST_MPICCS=$(for name in ${set##*:}; do echo "$prefix/bin/$name"; done) \
        LD_LIBRARY_PATH="$prefix/lib" $MAKE -s check TESTS="${NEWER_TESTS:-$tests}" check_PROGRAMS= ||
        status=1
done

echo "Building libwtime-mpi and its Fortran library for the standard ABI"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
$MAKE -s distdir distdir="$scratch/source" >/dev/null
cd "$scratch"
export LD_LIBRARY_PATH="$mpich/lib"
source/configure -q --disable-static MPICC="$mpich/bin/mpicc_abi" LDFLAGS=-Wl,-z,defs >/dev/null
$MAKE -s >/dev/null
TEST_MPICCS="$mpich/bin/mpicc_abi $mpich/bin/mpicc" $MAKE -s check TESTS=test/mpi/abi.sh \
    check_PROGRAMS= || status=1
exit $status

# shellcheck shell=sh disable=SC2034,SC2016 # the variables are for the tests that source this
# Sourced after tap.sh by the tests that run under MPI. They run under one MPI of each ABI that is
# found, or under those whose compiler wrappers TEST_MPICCS lists.

# Open MPI refuses root and more ranks than cores unless told; both are usual in CI. Naming the
# transports saves a second of probing for network cards.
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
export OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
export OMPI_MCA_pml="${OMPI_MCA_pml:-ob1}" OMPI_MCA_btl="${OMPI_MCA_btl:-self,vader}"

# abi_of WRAPPER: prints mpich, openmpi, standard or other; or nothing if it does not work.
abi_of() {
    printf '%s\n' '#include <mpi.h>' '#if defined(MPI_ABI_VERSION)' 'abi=standard' \
        '#elif defined(OPEN_MPI)' 'abi=openmpi' '#elif defined(MPICH_VERSION)' 'abi=mpich' \
        '#else' 'abi=other' '#endif' >"${scratch:?}/abi.c"
    "$1" -E "$scratch/abi.c" >"$scratch/abi.i" 2>/dev/null && sed -n 's/^abi=//p' "$scratch/abi.i"
}

# Words of the form ABI:WRAPPER. Debian installs its MPIs side by side, under longer names.
found_mpis=
for wrapper in ${TEST_MPICCS:-${MPICC:-} mpicc mpicc.mpich mpicc.openmpi}; do
    abi=$(abi_of "$wrapper")
    case $found_mpis in *" $abi:"*) ;; *) found_mpis="$found_mpis${abi:+ $abi:$wrapper}" ;; esac
done

# use_mpi ABI: sets $mpi, $mpicc, $mpifort and $mpiexec. Fails if there is no such MPI.
use_mpi() {
    mpi=$1 mpicc=$(echo "$found_mpis" | sed -n "s/.* $1:\([^ ]*\).*/\1/p")
    mpifort=$(echo "$mpicc" | sed 's/\(.*\)mpicc/\1mpifort/')
    mpiexec=$(echo "${mpicc%_abi}" | sed 's/\(.*\)mpicc/\1mpiexec/')
    have "$mpicc" && have "$mpiexec"
}

# each_mpi FUNCTION: calls it for each MPI, and prints a skip if MPICH or Open MPI is missing.
each_mpi() {
    for each in mpich openmpi standard other; do
        if use_mpi "$each"; then
            "$1"
        elif [ -z "${TEST_MPICCS:-}" ] && [ $each != standard ] && [ $each != other ]; then
            skip "$1 under $each" "no mpicc and mpiexec of that MPI were found"
        fi
    done
}

# check_fortran NAME COMMAND...: check, or skip if this MPI cannot compile Fortran.
check_fortran() {
    if have "$mpifort" && "$mpifort" --version >/dev/null 2>&1; then
        check "$@"
    else
        skip "$1" "there is no working $mpifort"
    fi
}

has_sessions() {
    printf '#include <mpi.h>\nMPI_Session session;\n' >"$scratch/session.c"
    $mpicc -fsyntax-only "$scratch/session.c" 2>/dev/null
}

# launch RANKS COMMAND...
launch() {
    timeout 300 "$mpiexec" -n "$@"
}

# Prints the number of one CPU that this process may run on.
one_cpu() {
    taskset -pc $$ | sed 's/.*[ ,-]//'
}

build_skew() {
    $CC -O2 -shared -fPIC -I"${top_builddir:?}/include" -I"$top_builddir/src" \
        -o "$scratch/skew.so" "${top_srcdir:?}/test/mpi/skew.c" -ldl
}

# on_clocks 'SHIFT...' COMMAND...: a rank for each SHIFT, whose clock is that many seconds ahead
# and, unless that is 0, runs 50 ppm fast. It preloads $skew, which build_skew makes.
skew=$scratch/skew.so
on_clocks() {
    launch "$(echo "$1" | wc -w)" sh -c '
        rank=${OMPI_COMM_WORLD_RANK:-${PMI_RANK:-$PMIX_RANK}}
        export SKEW_S="$(echo $1 | cut -d" " -f$((rank + 1)))" LD_PRELOAD="$0"
        [ "$SKEW_S" = 0 ] || export SKEW_PPM=50
        shift
        exec "$@"' "$skew" "$@"
}

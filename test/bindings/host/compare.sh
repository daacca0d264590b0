# shellcheck shell=sh
# Sourced by the proofs of an MPI library on wtime. build.sh has left its two builds in
# $top_builddir.
# shellcheck source=test/tap.sh
. "${top_srcdir:?}/test/tap.sh"

host=$top_srcdir/test/bindings/host
ours=$top_builddir/installed/lib
stock=$top_builddir/stock-lib
PATH=$top_builddir/installed/bin:$PATH

# launch RANKS COMMAND...: what it prints goes to the file `out`, and into the case's log.
launch() {
    status=0
    timeout 300 mpiexec -n "$@" >out || status=$?
    cat out
    return "$status"
}

# shown NAME COMMAND...: check, and show the output of what it launches.
shown() {
    : >out
    check "$@"
    sed 's/^/#   /' out
}

# step_moves_mpi_wtime LIBRARIES LEAST MOST: in seconds.
step_moves_mpi_wtime() {
    cc -shared -fPIC "$top_srcdir/test/clock/bad_clocks.c" -o bad_clocks.so
    mpicc "$host/step.c" -o step
    launch 1 env LD_LIBRARY_PATH="$1" LD_PRELOAD="$PWD/bad_clocks.so" ./step
    awk -v least="$2" -v most="$3" '$3 < -3500 && $6 >= least && $6 <= most { good++ }
        END { exit !good }' out
}

# starts_at_zero EMBEDDED_WTIME: the rank's clock is 100 days ahead, where a float steps by a second.
starts_at_zero() {
    cc -shared -fPIC -I"$top_srcdir/include" -I"$1/include" -I"$1/src" \
        "$top_srcdir/test/mpi/skew.c" -ldl -o skew.so
    mpicc "$host/step.c" -o step
    launch 1 env SKEW_S=8640000 LD_PRELOAD="$PWD/skew.so" ./step
    awk '$9 >= 0 && $9 < 300 { good++ } END { exit !good }' out
}

# both_costs_are_measured [OPTION]: the option is for the compiler.
both_costs_are_measured() {
    cc -O2 "$@" "$host/cost.c" -ldl -o cost
    ./cost "$stock/libmpi.so" "$ours/libmpi.so" >rounds
    [ -s rounds ]
}

# median COLUMN
median() {
    cut -d ' ' -f "$1" rounds | LC_ALL=C sort -n |
        awk '{ sorted[NR] = $1 } END { print sorted[(NR + 1) / 2] }'
}

# print_costs TARGET_RATIO
print_costs() {
    [ -s rounds ] || return 0
    echo "#   MPI_Wtime: stock $(median 1) ns, with wtime $(median 2) ns"
    median 3 | awk -v target="$1" \
        '{ print "#   ratio " $1 ", target " target ": " ($1 <= target ? "met" : "MISSED") }'
}

#!/bin/sh
# The loop across ranks, under the MPI that was configured: on injected clocks, and in the example.
# shellcheck disable=SC2086,SC2153,SC2154 # flags are lists of words, and some come from make
# shellcheck source=test/tap.sh
. "$top_srcdir/test/tap.sh"
[ -f "$top_builddir/.libs/libwtime-mpi.so" ] || skip_all "this build has no shared libwtime-mpi"
TEST_MPICCS=$MPICC
# shellcheck source=test/mpi/launch.sh
. "$top_srcdir/test/mpi/launch.sh"
use_mpi "$(abi_of "$MPICC")" || skip_all "$MPICC has no mpiexec"

includes="-I$top_builddir/include -I$top_builddir/src -I$top_srcdir/include -I$top_srcdir/src"
export MPICH_CC="$CC" OMPI_CC="$CC"
export ASAN_OPTIONS=detect_leaks=0 # the MPI libraries leak

simulation_ends_well() {
    $mpicc $CFLAGS -O0 $includes -I"$top_srcdir/test" "$top_srcdir/test/loop/ranks.c" -lm -o ranks
    launch 2 ./ranks >results
    grep '^1\.\.' results
}

passed() {
    cat results
    [ "$1" = ok ]
}

ranks_on_one_cpu_are_told_so() {
    $mpicc $CFLAGS -O0 $includes "$top_srcdir/doc/examples/collective.c" -L"$top_builddir/.libs" \
        -Wl,-rpath,"$top_builddir/.libs" -lwtime-mpi -lwtime -o collective
    launch 2 taskset -c "$(one_cpu)" ./collective >out 2>err
    [ "$(grep -c 'dropped as late; a node has more ranks than CPUs$' out)" -eq 16 ]
    [ "$(grep -c '^wtime: ' err)" -le 1 ]
}

check "the simulation builds, and ends well" simulation_ends_well
grep -E '^(ok|not ok) ' results >verdicts
while read -r verdict; do
    check "${verdict##* }" passed "${verdict%% *}"
done <verdicts
check_with taskset ranks_on_one_cpu_are_told_so ranks_on_one_cpu_are_told_so
finish

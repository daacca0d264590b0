#!/bin/sh
# wtime-run --global, from the one build, under each MPI and binding.
# shellcheck disable=SC2086,SC2153 # flags are lists of words, and some variables come from make
# shellcheck source=test/tap.sh
. "${top_srcdir:?}/test/tap.sh"
# shellcheck source=test/mpi/launch.sh
. "$top_srcdir/test/mpi/launch.sh"
here=$top_srcdir/test/interpose
run=$top_builddir/wtime-run

[ -x "$run" ] || skip_all "wtime-run was not built"
[ "$WTIME_KIND" != gettimeofday ] || skip_all "skew.c does not change gettimeofday"
export MPICH_CC="$CC" OMPI_CC="$CC"
export ASAN_OPTIONS=detect_leaks=0:verify_asan_link_order=0 # the MPI libraries leak

one_clock_is_global() {
    launch 2 "$run" --global "$@" >out
    grep '^global 1 ' out
    messages_keep_order 0
}

# messages_keep_order BOUND_NS: no message seemed to arrive more than that before it was sent. Each
# of the two readings may also be 1 us from its OS clock.
messages_keep_order() {
    awk -v bound="$1" '$1 == "global" && $3 <= bound + 2000 { ok = 1 } END { exit !ok }' out
}

# The clock that is ahead is read before MPI_Init, so that a plain switch would turn it back. An
# attribute of 1 promises order outright; otherwise the stated bound has to hold.
two_clocks_agree() {
    on_clocks '0 1000' "$run" --global --verbose "$1" early >out 2>err
    bound_ns=$(sed -n 's/.*2 clocks, at most \([0-9]*\) ns apart.*/\1/p' err)
    [ "$bound_ns" -lt 100000000 ]
    if grep '^global 1 ' out; then messages_keep_order 0; else messages_keep_order "$bound_ns"; fi
}

wide_bound_is_not_global() {
    SKEW_STEP_S=5 on_clocks '1000 0 1000' "$run" -g ./global >out
    grep '^global 0 ' out
}

privately_loaded_mpi_is_found() {
    $mpicc $CFLAGS -shared -fPIC -o global.so "$here/global.c"
    one_clock_is_global ./plugin ./global.so
}

fortran_is_global() {
    $mpifort -DBINDING="$1" -o fortran "$here/global.F90"
    one_clock_is_global ./fortran
    two_clocks_agree ./fortran
}

test_mpi() {
    check "$mpi: an unmodified program builds" $mpicc $CFLAGS -o global "$here/global.c"
    check "$mpi: --global on one clock reads 1" one_clock_is_global ./global
    check "$mpi: --global joins two clocks, and turns neither back" two_clocks_agree ./global
    check "$mpi: --global with a wide bound reads 0" wide_bound_is_not_global
    check "$mpi: --global finds a privately loaded MPI" privately_loaded_mpi_is_found
    case $CFLAGS in *-fsanitize=*) return ;; esac
    for binding in 1:mpif.h 2:mpi 3:mpi_f08; do
        check_fortran "$mpi: --global through ${binding#*:}" fortran_is_global "${binding%:*}"
    done
}

other_programs_are_left_alone() {
    "$run" --global --verbose cat /proc/self/maps >out
    status_is 1 grep libmpi out
}

build_skew
$CC $CFLAGS -o plugin "$here/plugin.c" -ldl
check "--global loads no MPI into a program that has none" other_programs_are_left_alone
each_mpi test_mpi
finish

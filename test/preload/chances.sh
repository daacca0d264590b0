#!/bin/sh
# A program that makes no collective call of all ranks stays on one clock too.
# shellcheck disable=SC2086,SC2153 # flags are lists of words, and some variables come from make
# shellcheck source=test/tap.sh
. "${top_srcdir:?}/test/tap.sh"
# shellcheck source=test/mpi/launch.sh
. "$top_srcdir/test/mpi/launch.sh"

[ -x "$top_builddir/wtime-run" ] || skip_all "wtime-run was not built"
[ "$WTIME_KIND" != gettimeofday ] || skip_all "skew.c does not change gettimeofday"
export MPICH_CC="$CC" OMPI_CC="$CC"
export ASAN_OPTIONS=detect_leaks=0:verify_asan_link_order=0 # the MPI libraries leak

# is_kept OPTION. A counter would follow a leap of the clock only at the end of its lease.
is_kept() {
    WTIME_TIMER=os on_clocks '0 1000' "$top_builddir/wtime-run" "$1" "./$mpi" 1000 \
        sendrecv waitall subset >out
    cat out
    [ "$(grep -c ' kept$' out)" -eq 3 ]
}

test_mpi() {
    $mpicc $CFLAGS -pthread -o "$mpi" "$top_srcdir/test/preload/global_resync.c" "$skew"
    check "$mpi: --global resyncs in any call that can wait" is_kept --global
    check "$mpi: --report does too" is_kept --report=report.txt
}

build_skew
each_mpi test_mpi
finish

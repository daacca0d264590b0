#!/bin/sh
# A program that makes no collective call of all ranks stays on one clock too.
# shellcheck disable=SC2086,SC2153 # flags are lists of words, and some variables come from make
# shellcheck source=test/tap.sh
. "${top_srcdir:?}/test/tap.sh"
# shellcheck source=test/mpi/launch.sh
. "$top_srcdir/test/mpi/launch.sh"
# shellcheck source=test/preload/global_common.sh
. "$top_srcdir/test/preload/global_common.sh"

# is_kept OPTION. A counter would follow a leap of the clock only at the end of its lease.
is_kept() {
    WTIME_TIMER=os on_clocks '0 1000' "$run" "$1" "./$mpi" 1000 sendrecv waitall subset >out
    cat out
    [ "$(grep -c ' kept$' out)" -eq 3 ]
}

test_mpi() {
    $mpicc $CFLAGS -pthread -o "$mpi" "$here/global_resync.c" "$skew"
    check "$mpi: --global resyncs in any call that can wait" is_kept --global
    check_profiler "$mpi: --report does too" is_kept --report=report.txt
}

build_skew
each_mpi test_mpi
finish

# shellcheck shell=sh disable=SC2086,SC2154 # flags are lists of words; see launch.sh
# Sourced after launch.sh by the tests of wtime-run --global.
here=$top_srcdir/test/preload
run=$top_builddir/wtime-run

[ -x "$run" ] || skip_all "wtime-run was not built"
[ "$WTIME_KIND" != gettimeofday ] || skip_all "skew.c does not change gettimeofday"
export MPICH_CC="$CC" OMPI_CC="$CC"
export ASAN_OPTIONS=detect_leaks=0:verify_asan_link_order=0 # the MPI libraries leak

build_global_and_resync() {
    $mpicc $CFLAGS -o global "$here/global.c"
    $mpicc $CFLAGS -pthread -o resync "$here/global_resync.c" "$skew"
}

# messages_keep_order BOUND_NS: no message seemed to arrive more than that before it was sent. Each
# of the two readings may also be 1 us from its OS clock.
messages_keep_order() {
    awk -v bound="$1" '$1 == "global" && $3 <= bound + 2000 { ok = 1 } END { exit !ok }' out
}

# leaping 'SHIFT...' ARGUMENT...: wtime-run on clocks that skew_leap() moves. A counter would follow
# a leap only at the end of its lease. On a busy machine, the attribute would never read 1.
leaping() {
    shifts=$1
    shift
    SKEW_HIDES_LOAD=1 WTIME_TIMER=os on_clocks "$shifts" "$run" "$@" >out 2>err
    cat out err
}

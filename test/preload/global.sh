#!/bin/sh
# wtime-run --global, from the one build, under each MPI and binding.
# shellcheck disable=SC2086,SC2153 # flags are lists of words, and some variables come from make
# shellcheck source=test/tap.sh
. "${top_srcdir:?}/test/tap.sh"
# shellcheck source=test/mpi/launch.sh
. "$top_srcdir/test/mpi/launch.sh"
# shellcheck source=test/preload/global_common.sh
. "$top_srcdir/test/preload/global_common.sh"
drop_in="-L$top_builddir/.libs -Wl,-rpath,$top_builddir/.libs -lwtime-preload"

one_clock_is_global() {
    launch 2 "$run" --global "$@" >out
    grep '^global 1 ' out
    messages_keep_order 0
}

# However busy the machine is, the error is a few time slices at most, and an attribute of 1 promises
# order outright. The clock that is ahead is read before MPI_Init, so that a plain switch would turn
# it back.
two_clocks_agree() {
    on_clocks '0 1000' "$run" --global "$1" early >out
    messages_keep_order 50000000
    grep '^global 0 ' out || messages_keep_order 0
}

wide_bound_is_not_global() {
    SKEW_STEP_S=5 on_clocks '1000 0 1000' "$run" -g ./global >out
    grep '^global 0 ' out
}

# The round trips are then those of the scheduler, and later messages may be much faster.
starved_sync_is_not_global() {
    on_clocks '0 1000' taskset -c "$(one_cpu)" "$run" --global --verbose ./global >out 2>err
    grep '^global 0 ' out
    grep 'had to wait for a CPU' err
}

rested_sync_is_not_blamed() {
    leaping '0 1000' --global --verbose ./global
    grep -E 'half a round trip is [0-9]+ ns: MPI_WTIME_IS_GLOBAL' err
}

privately_loaded_mpi_is_found() {
    $mpicc $CFLAGS -shared -fPIC -o global.so "$here/global.c"
    one_clock_is_global ./plugin ./global.so
}

fortran_is_global() {
    $mpifort -DBINDING="$1" -o fortran "$here/global.F90" "$skew"
    one_clock_is_global ./fortran
    WTIME_TIMER=os two_clocks_agree ./fortran
    grep -x kept out
}

# The third rank gets its models from the second, whose clock it shares.
resyncs_happen_everywhere() {
    leaping '0 1000 1000' --global ./resync 1000 barrier duplicate reordered broadcast pace threads
    [ "$(grep -c ' kept$' out)" -eq 6 ]
}

one_clock_needs_no_resync() {
    leaping '0 0' --global --verbose ./resync 1 barrier
    grep 'barrier kept' out
    status_is 1 grep '^wtime.*resyncs' err
}

mpi4py_is_kept() {
    leaping '0 1000' --global /usr/bin/python3 "$here/global_resync.py"
    grep -x kept out
}

# origin_is ORIGIN MODE [OPTION]: on every rank, where rank 0's clock is 5000 s ahead.
origin_is() {
    origin=$1 mode=$2
    shift 2
    on_clocks '5000 9000' "$run" "$@" ./origin "$mode" >out
    [ "$(grep -o "$origin" out | wc -l)" -eq 2 ]
}

origin_can_be_chosen_when_linked() {
    $mpicc $CFLAGS -pthread -o linked "$here/global_origin.c" $drop_in
    on_clocks '5000' ./linked late | grep 'from the start'
    WTIME_ORIGIN=boot on_clocks '5000' ./linked late | grep 'from the boot'
    WTIME_ORIGIN=epoch on_clocks '5000' ./linked late >out 2>err
    grep 'from the start' out
    grep 'WTIME_ORIGIN=epoch was ignored' err
}

bad_setting_is_named_once() {
    WTIME_TIMER=monotonic launch 2 "$run" --global sh -c 'env true; ./global' >out 2>err
    [ "$(grep -c '^wtime: WTIME_TIMER=monotonic was ignored' err)" -eq 1 ]
}

unused_report_is_named_once() {
    WTIME_REPORT=r.json launch 2 "$run" --global sh -c 'env true; ./global' >out 2>err
    [ "$(grep -c '^wtime: WTIME_REPORT had no effect.*--report=FILE' err)" -eq 1 ]
    status_is 1 grep WTIME_TRACE err
}

drop_in_defers_to_global() {
    $mpicc $CFLAGS -o linked "$here/global.c" $drop_in
    one_clock_is_global ./linked
    two_clocks_agree ./linked
}

drop_in_may_be_preloaded_too() {
    skew="$skew:$top_builddir/.libs/libwtime-preload.so"
    two_clocks_agree ./global
    on_clocks '0 0' "$run" --global ./global | grep '^global 1 '
}

foreign_timer_is_named() {
    echo 'double MPI_Wtime(void) { return 1; }' >timer.c
    $mpicc $CFLAGS -o foreign "$here/global.c" timer.c
    launch 2 "$run" --global ./foreign >out 2>err || [ $? -eq 1 ] # its check of the time may fail
    [ "$(grep -c 'MPI_Wtime is not global' err)" -eq 1 ]
    status_is 1 grep '^global 1' out
}

# Rank 0's clock runs 20 times as fast as real time. Rank 1 ends the job once the line has come.
# shellcheck disable=SC2016,SC2094
missing_rank_is_named() {
    OMPI_MCA_odls_base_sigkill_timeout=0 launch 1 env LD_PRELOAD="$skew" SKEW_PPM=19000000 \
        "$run" --global ./global : -n 1 sh -c \
        './global & until grep -q "^wtime: rank" err; do sleep 0.1; done; kill $!; exit 1' \
        >out 2>err || true
    [ "$(grep -c 'started without wtime-run --global' err)" -eq 1 ]
}

# uncovered MODE PATTERN: one line says that the clock does not reach there. The program may fail
# only if it does without wtime too, as under Intel MPI's standard ABI, which aborts a refused spawn.
uncovered() {
    launch 2 "$run" --global ./uncovered "$1" >out 2>err || ! launch 2 ./uncovered "$1" || false
    [ "$(grep -c "^wtime: .*$2" err)" -eq 1 ]
}

build() {
    build_global_and_resync
    $mpicc $CFLAGS -pthread -o origin "$here/global_origin.c"
    $mpicc $CFLAGS -o uncovered "$here/global_uncovered.c"
}

# What does not depend on the MPI is tested under the first one only.
test_once() {
    check "$mpi: ranks that had their CPUs are not said to have waited" rested_sync_is_not_blamed
    check "$mpi: one clock needs no resync" one_clock_needs_no_resync
    check "$mpi: --origin=boot is rank 0's boot" origin_is 'from the boot' late -g --origin=boot
    check "$mpi: a first read inside the sync is not turned back" \
        origin_is 'in order' thread --global
    check "$mpi: a job counts from its start" origin_is 'from the start' late --global
    check "$mpi: a process counts from its start" origin_is 'from the start' late
    check "$mpi: a linked program does too, unless WTIME_ORIGIN=boot" origin_can_be_chosen_when_linked
    check "$mpi: a bad setting is named once for the job" bad_setting_is_named_once
    check_profiler "$mpi: WTIME_REPORT without regions is said to do nothing" \
        unused_report_is_named_once
    check "$mpi: --global works if the drop-in is linked" drop_in_defers_to_global
    check "$mpi: --global works if the drop-in is preloaded" drop_in_may_be_preloaded_too
    check "$mpi: --global says if MPI_Wtime is another's" foreign_timer_is_named
}

test_mpi() {
    check "$mpi: the unmodified programs build" build
    check "$mpi: --global on one clock reads 1" one_clock_is_global ./global
    check "$mpi: --global joins two clocks, and turns neither back" two_clocks_agree ./global
    check "$mpi: --global with a wide bound reads 0" wide_bound_is_not_global
    check_with taskset "$mpi: --global reads 0 if the ranks had to wait for a CPU" \
        starved_sync_is_not_global
    check "$mpi: --global finds a privately loaded MPI" privately_loaded_mpi_is_found
    check "$mpi: resyncs happen on any communicator, at any pace, and in threads" \
        resyncs_happen_everywhere
    check "$mpi: an interval may span MPI_Init" origin_is 'in order' early --global
    check "$mpi: a rank without --global is named" missing_rank_is_named
    if has_sessions; then
        check "$mpi: a session is said not to be global" uncovered session 'MPI session'
    else
        skip "$mpi: a session is said not to be global" "this MPI has no sessions"
    fi
    check "$mpi: spawned children are said not to be global" uncovered spawn MPI_Comm_spawn
    [ -n "${has_tested_once:-}" ] || test_once
    has_tested_once=yes
    case $CFLAGS in *-fsanitize=*) return ;; esac
    for binding in 1:mpif.h 2:mpi 3:mpi_f08; do
        check_fortran "$mpi: --global through ${binding#*:}" fortran_is_global "${binding%:*}"
    done
    # Debian builds it for Open MPI.
    if [ "$mpicc" = mpicc.openmpi ] || [ "$mpi:$mpicc" = openmpi:mpicc ]; then
        if /usr/bin/python3 -c 'import mpi4py' 2>/dev/null; then
            check "$mpi: resyncs happen under mpi4py" mpi4py_is_kept
        else
            skip "$mpi: resyncs happen under mpi4py" "python3-mpi4py is not installed"
        fi
    fi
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

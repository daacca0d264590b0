#!/bin/sh
# What `make check-mpich` runs on the two builds that check.sh has made.
# shellcheck source=test/bindings/host/compare.sh
. "${top_srcdir:?}/test/bindings/host/compare.sh"

mpich=$top_builddir/mpich
TARGET_RATIO=0.8

holds_only_our_timer() {
    nm "$stock/libmpi.so" | grep ' MPL_wtime$'
    nm "$ours/libmpi.so" >symbols
    grep ' t mpich_wtime_now$' symbols
    status_is 1 grep -E ' (MPL_wti|wtimep?_)' symbols
}

# suite_runs FOLDER NAME RANKS: a program of MPICH's test suite, built by the suite's makefile.
suite_runs() {
    rm -f "$mpich/test/mpi/$1/$2"
    make -C "$mpich/test/mpi/$1" "$2"
    launch "$3" "$mpich/test/mpi/$1/$2"
}

suite_passes() {
    suite_runs "$@"
    grep -x ' No Errors' out
}

# all_are_a_second COUNT: the numbers on standard input. A sleep may overrun on a busy machine.
all_are_a_second() {
    awk -v count="$1" '$1 > 0.999 && $1 < 1.5 { good++ } END { exit good != count || NR != count }'
}

basic_wtime_measures_a_second() {
    suite_runs basic wtime 2
    sed -n 's/^duration://p' out | all_are_a_second 2
}

# util_runs NAME: MPICH has no makefile for these two, and no longer the test.h that one includes.
util_runs() {
    echo '#define Test_Waitforall()' >test.h
    echo '#include "mpl_timer.h"' >mpiimpl.h
    mpicc -I. -I"$mpich/src/mpl/include" -include unistd.h "$mpich/test/util/timer/$1.c" \
        "$mpich/src/mpl/wtime/.libs/libwtime-embedded.a" -o "$1"
    launch 1 "./$1"
}

timertest_measures_five_seconds() {
    util_runs timertest
    grep ' seconds$' out | all_are_a_second 5
}

example_times_every_size() {
    mpicc -O2 -I"$top_srcdir/include" "$top_srcdir/doc/examples/collective.c" \
        -L"$top_srcdir/.libs" -lwtime-mpi -lwtime -pthread -o collective
    cmp "$(ldd collective | awk '/libmpi\.so/ { print $3 }')" "$ours/libmpi.so"
    # gforker binds no rank to a core, and two that share one miss each other's starts.
    cpus=$(python3 -c 'import os; print(*os.sched_getaffinity(0))')
    launch 1 taskset -c "${cpus%% *}" ./collective : -n 1 taskset -c "${cpus##* }" ./collective
    [ "$(grep -cE ' bytes: [0-9.]+ [num]s ' out)" -eq 16 ]
}

mpichversion | sed -n '1s/^/# /p'
check 'libmpi holds our timer, prefixed, and not its own' holds_only_our_timer
check "MPICH's test/mpi/perf/timer passes" suite_passes perf timer 1
check "MPICH's test/mpi/attr/baseattr2 passes" suite_passes attr baseattr2 2
check "MPICH's test/mpi/basic/wtime measures a second" basic_wtime_measures_a_second
check "MPICH's test/util/timer/timers passes" util_runs timers
check "MPICH's test/util/timer/timertest measures five seconds" timertest_measures_five_seconds
shown 'the example benchmark runs on two ranks' example_times_every_size
shown 'stock MPI_Wtime goes back with the wall clock' step_moves_mpi_wtime "$stock" -3600 -3500
shown 'ours goes on' step_moves_mpi_wtime "$ours" 0.099 100
shown 'ours starts at 0 after 100 days of uptime' starts_at_zero "$mpich/src/mpl/wtime"
check 'the cost of both is measured' both_costs_are_measured -DNEEDS_MPI_INIT
print_costs "$TARGET_RATIO"
finish

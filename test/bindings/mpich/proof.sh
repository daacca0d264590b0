#!/bin/sh
# What `make check-mpich` runs on the two builds that check.sh has left in $top_builddir.
# shellcheck source=test/tap.sh
. "${top_srcdir:?}/test/tap.sh"

mpich=$top_builddir/mpich
ours=$top_builddir/installed/lib
stock=$top_builddir/stock-lib
PATH=$top_builddir/installed/bin:$PATH
TARGET_RATIO=0.8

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
    launch 1 taskset -c "${cpus%% *}" ./collective 200 : \
        -n 1 taskset -c "${cpus##* }" ./collective 200
    awk 'NR > 1 && $2 > 0 && $4 > 0 && $5 >= $4 { rows++ } END { exit rows != 5 }' out
}

# step_moves_mpi_wtime LIBRARIES LEAST MOST: in seconds.
step_moves_mpi_wtime() {
    cc -shared -fPIC "$top_srcdir/test/clock/bad_clocks.c" -o bad_clocks.so
    mpicc "$top_srcdir/test/bindings/mpich/step.c" -o step
    launch 1 env LD_LIBRARY_PATH="$1" LD_PRELOAD="$PWD/bad_clocks.so" ./step
    awk -v least="$2" -v most="$3" '$3 < -3500 && $6 >= least && $6 <= most { good++ }
        END { exit !good }' out
}

both_costs_are_measured() {
    cc -O2 "$top_srcdir/test/bindings/mpich/cost.c" -ldl -o cost
    ./cost "$stock/libmpi.so" "$ours/libmpi.so" >rounds
    [ -s rounds ]
}

# median COLUMN
median() {
    cut -d ' ' -f "$1" rounds | LC_ALL=C sort -n |
        awk '{ sorted[NR] = $1 } END { print sorted[(NR + 1) / 2] }'
}

print_costs() {
    echo "#   MPI_Wtime: stock $(median 1) ns, with wtime $(median 2) ns"
    median 3 | awk -v target="$TARGET_RATIO" \
        '{ print "#   ratio " $1 ", target " target ": " ($1 <= target ? "met" : "MISSED") }'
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
check 'the cost of both is measured' both_costs_are_measured
[ ! -s rounds ] || print_costs
finish

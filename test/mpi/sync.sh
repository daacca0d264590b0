#!/bin/sh
# libwtime-mpi and wtime-sync, under each MPI.
# Flags are lists of words, and some variables come from make.
# shellcheck disable=SC2086,SC2153,SC2154
# shellcheck source=test/tap.sh
. "$top_srcdir/test/tap.sh"
# shellcheck source=test/mpi/launch.sh
. "$top_srcdir/test/mpi/launch.sh"

here=$top_srcdir/test/mpi
includes="-I$top_builddir/include -I$top_builddir/src -I$top_srcdir/include -I$top_srcdir/src"
export MPICH_CC="$CC" OMPI_CC="$CC"
# The MPI libraries leak, and a sanitized library is preloaded ahead of the sanitizer's runtime.
export ASAN_OPTIONS=detect_leaks=0:verify_asan_link_order=0

# compile FOLDER ARGUMENT...: with the libwtime-mpi in FOLDER/.libs.
compile() {
    libs=$1/.libs
    shift
    $mpicc $CFLAGS -O0 -g0 -pthread -DWTIME_MPI_ABI_=0 $includes -I"$top_srcdir/test" "$@" -L"$libs" \
        -L"$top_builddir/.libs" -Wl,-rpath,"$libs:$top_builddir/.libs" -lwtime -ldl
}

# The MPI that was not configured gets a folder that looks like a build tree.
build_for_other_mpi() {
    mkdir -p "$tree/.libs"
    set -- "$top_srcdir"/src/mpi/*.c
    [ "${PROFILER:?}" = no ] ||
        set -- "$@" -I"$top_srcdir/profiler" "$top_srcdir"/profiler/regions/mpi_*.c
    compile "$tree" -shared -fPIC -o "$tree/.libs/libwtime-mpi.so" "$@" \
        "$top_builddir/.libs/libwtime-base.a"
    compile "$tree" -o "$tree/wtime-sync" "$top_srcdir"/src/tools/sync*.c \
        "$top_builddir/.libs/libwtime-base.a" -lwtime-mpi
}

build() {
    [ "$tree" = "$top_builddir" ] || build_for_other_mpi
    compile "$tree" -o library "$here/library.c" "$here/skew.c" -lwtime-mpi
    compile "$tree" -o collective "$top_srcdir/doc/examples/collective.c" -lwtime-mpi
}

library_on() {
    skew=''
    on_clocks "$2" ./library >results 2>&1
    status=$?
    skew=$scratch/skew.so
    grep -E '^(ok|not ok) ' results >verdicts
    while read -r verdict; do
        check "$mpi, $1: ${verdict##* }" passed "${verdict%% *}"
    done <verdicts
    check "$mpi, $1: ends well, and refuses calls outside MPI" ended_well
}

passed() {
    cat results
    [ "$1" = ok ]
}

ended_well() {
    cat results
    [ "$status" -eq 0 ]
    [ -s verdicts ]
}

merges() {
    compile "$tree" -o merge "$here/merge.c" -lwtime-mpi
    on_clocks '0 1000 2000' ./merge
    grep -E '^ +6 .* step$' sum.txt
    python3 "$here/merge.py"
}

example_runs() {
    on_clocks '0 1000' ./collective >out
    [ "$(grep -cE ' bytes: .*(samples?|dropped as late)' out)" -eq 16 ]
    status_is 1 grep error out
}

tool_reports_each_clock() {
    on_clocks '0 1000 0' "$tree/wtime-sync" --json -b '20 MS' --duration=.01s >out 2>err
    grep '100% done' err
    python3 -c '
import json
report = json.load(open("out"))
first, second = report["nodes"]
assert (first["ranks"], first["offset_ns"], second["rank"]) == (2, 0, 1)
assert second["offset_ns"] > 999e9 and second["round_trip_ns"] > 0
assert second["bound_ns"] > first["bound_ns"]
assert [step["within_bound"] for step in report["errors"]] == [True] * 10
assert report["errors"][-1]["bound_ns"] > report["errors"][0]["bound_ns"]'
}

# Any reading may be a whole step off.
bound_covers_a_step_that_the_clock_does_not_admit() {
    SKEW_TICK_US=2000 WTIME_TIMER=os on_clocks '0 1000' "$tree/wtime-sync" -j -b 20ms >out
    python3 -c '
import json
assert json.load(open("out"))["nodes"][1]["bound_ns"] > 2000000'
}

tool_warns_of_ranks_on_one_cpu() {
    launch 2 taskset -c "$(one_cpu)" "$tree/wtime-sync" >out 2>err
    grep oversubscribed err
    grep 'ranks: 2, clocks: 1' out
}

tool_sees_through_a_time_namespace() {
    launch 1 "$tree/wtime-sync" -b 10ms : -n 2 unshare --time --monotonic 1000 --fork \
        "$tree/wtime-sync" >out
    grep 'ranks: 3, clocks: 3' out
    [ "$(grep -cE ' \+(999\.9|1000\.0)' out)" -eq 2 ]
}

tool_refuses_a_bad_time() {
    status_is 2 launch 2 "$tree/wtime-sync" -d 1,5 2>err
    [ "$(grep -c "needs a time .* not '1,5'" err)" -eq 1 ]
}

works_in_a_session() {
    set --
    [ "$PROFILER" = no ] || set -- -DWITH_PROFILER
    compile "$tree" "$@" -o session "$here/session.c" -lwtime-mpi
    on_clocks '0 1000' ./session >out
    grep 'synced 2 clocks' out
}

test_tools() {
    check_with python3 "$mpi: wtime-sync reports each clock and its error" tool_reports_each_clock
    check_with taskset "$mpi: wtime-sync warns of oversubscription" tool_warns_of_ranks_on_one_cpu
    if unshare --time --fork true 2>/dev/null; then
        check "$mpi: wtime-sync sees through a time namespace" tool_sees_through_a_time_namespace
    else
        skip "$mpi: wtime-sync sees through a time namespace" "no right to make one"
    fi
}

test_mpi() {
    mkdir "$scratch/$mpi" && cd "$scratch/$mpi" || exit
    tree=$PWD/tree
    [ "$mpicc" != "$MPICC" ] || tree=$top_builddir
    check "$mpi: everything builds" build
    library_on 'one rank' 0
    library_on 'five ranks on three clocks' '0 1000 0 1000 9000'
    check_profiler_with python3 "$mpi: profiles are summed and traces merged" merges
    test_tools
    if has_sessions; then
        check "$mpi: a session's communicator needs no MPI_Init" works_in_a_session
    else
        skip "$mpi: a session's communicator" "this MPI has no sessions"
    fi
    if [ "$tree" = "$top_builddir" ]; then
        library_on 'two ranks on one clock' '0 0'
        check "$mpi: the example runs" example_runs
        check_with python3 "$mpi: the bound uses the observed step" \
            bound_covers_a_step_that_the_clock_does_not_admit
        check "$mpi: wtime-sync refuses a bad time, once" tool_refuses_a_bad_time
    fi
}

if [ ! -f "$top_builddir/.libs/libwtime-mpi.so" ]; then
    skip "libwtime-mpi" "this build has no MPI, or no shared libraries"
elif [ "$WTIME_KIND" = gettimeofday ]; then
    skip "libwtime-mpi" "skew.c does not change gettimeofday"
else
    build_skew
    each_mpi test_mpi
fi
finish

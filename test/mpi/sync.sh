#!/bin/sh
# libwtime-mpi, wtime-sync and wtime-run --global, under each MPI.
# Flags are lists of words, some variables come from make, and the ranks expand their own script.
# shellcheck disable=SC2086,SC2153,SC2154,SC2016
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
    $mpicc $CFLAGS -O0 -g0 -pthread $includes -I"$top_srcdir/test" "$@" -L"$libs" \
        -L"$top_builddir/.libs" -Wl,-rpath,"$libs:$top_builddir/.libs" -lwtime -ldl
}

# The MPI that was not configured gets a folder that looks like a build tree.
build_for_other_mpi() {
    mkdir -p "$tree/.libs"
    cp "$top_builddir/wtime-run" "$tree"
    cp "$top_builddir/.libs/libwtime-global.so" "$top_builddir"/.libs/libwtime.so.* "$tree/.libs"
    compile "$tree" -shared -fPIC -o "$tree/.libs/libwtime-mpi.so" "$top_srcdir"/src/mpi/*.c
    compile "$tree" -shared -fPIC -o "$tree/.libs/libwtime-global-mpi.so" \
        "$top_srcdir/src/interpose/world.c" -lwtime-mpi
    compile "$tree" -o "$tree/wtime-sync" "$top_srcdir"/src/tools/sync*.c \
        "$top_builddir/.libs/libwtime-report.a" -lwtime-mpi
}

build() {
    [ "$tree" = "$top_builddir" ] || build_for_other_mpi
    compile "$tree" -o library "$here/library.c" "$here/skew.c" -lwtime-mpi
    compile "$tree" -o merge "$here/merge.c" -lwtime-mpi
    compile "$tree" -o collective "$top_srcdir/doc/examples/collective.c" -lwtime-mpi
    $mpicc $CFLAGS -o global "$top_srcdir/test/interpose/global.c"
}

# on_clocks 'SHIFT...' COMMAND...: a rank for each SHIFT, whose clock is that many seconds ahead
# and, unless that is 0, runs 50 ppm fast.
on_clocks() {
    launch "$(echo $1 | wc -w)" sh -c '
        rank=${OMPI_COMM_WORLD_RANK:-$PMI_RANK}
        export SKEW_S="$(echo $1 | cut -d" " -f$((rank + 1)))" LD_PRELOAD="$0"
        [ "$SKEW_S" = 0 ] || export SKEW_PPM=50
        shift
        exec "$@"' "$preload" "$@"
}

library_on() {
    preload=''
    on_clocks "$2" ./library >results 2>&1
    status=$?
    preload=$scratch/skew.so
    grep -E '^(pass|fail) ' results >verdicts
    while read -r verdict name; do
        check "$mpi, $1: $name" passed "$verdict"
    done <verdicts
    check "$mpi, $1: ends well, and refuses calls outside MPI" ended_well
}

passed() {
    cat results
    [ "$1" = pass ]
}

ended_well() {
    cat results
    [ "$status" -eq 0 ]
    [ -s verdicts ]
}

merges() {
    on_clocks '0 1000 2000' ./merge
    grep -E '^ +6 .* step$' sum.txt
    python3 "$here/merge.py"
}

example_runs() {
    on_clocks '0 1000' ./collective 3 >out
    [ "$(grep -cE '^ *[0-9]+ ' out)" -eq 5 ]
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

tool_warns_of_ranks_on_one_cpu() {
    cpu=$(taskset -pc $$ | sed 's/.*[ ,-]//')
    launch 2 taskset -c "$cpu" "$tree/wtime-sync" >out 2>err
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

one_clock_is_global() {
    launch 2 "$tree/wtime-run" --global "$@" >out
    grep -x 'global 1' out
}

# The clock that is ahead is read before MPI_Init, so that a plain switch would turn it back.
two_clocks_agree() {
    on_clocks '0 1000' "$tree/wtime-run" --global --verbose "$1" early >out 2>err
    awk '/2 clocks/ { print "global", ($6 <= $14) }' err >justified
    grep -xFf justified out
}

wide_bound_is_not_global() {
    SKEW_STEP_S=5 on_clocks '1000 0 1000' "$tree/wtime-run" -g ./global >out
    grep -x 'global 0' out
}

privately_loaded_mpi_is_found() {
    $mpicc $CFLAGS -shared -fPIC -o global.so "$top_srcdir/test/interpose/global.c"
    one_clock_is_global "$scratch/plugin" ./global.so
}

fortran_is_global() {
    $mpifort -DBINDING="$1" -o "fortran$1" "$top_srcdir/test/interpose/global.F90"
    one_clock_is_global "./fortran$1"
    two_clocks_agree "./fortran$1"
}

test_tools() {
    check_with python3 "$mpi: wtime-sync reports each clock and its error" tool_reports_each_clock
    check_with taskset "$mpi: wtime-sync warns of oversubscription" tool_warns_of_ranks_on_one_cpu
    if unshare --time --fork true 2>/dev/null; then
        check "$mpi: wtime-sync sees through a time namespace" tool_sees_through_a_time_namespace
    else
        skip "$mpi: wtime-sync sees through a time namespace" "no right to make one"
    fi
    check "$mpi: --global on one clock reads 1" one_clock_is_global ./global
    check "$mpi: --global joins two clocks, and turns neither back" two_clocks_agree ./global
    check "$mpi: --global with a wide bound reads 0" wide_bound_is_not_global
    check "$mpi: --global finds a privately loaded MPI" privately_loaded_mpi_is_found
    for binding in 1:mpif.h 2:mpi 3:mpi_f08; do
        check_with gfortran "$mpi: --global through ${binding#*:}" fortran_is_global "${binding%:*}"
    done
}

test_mpi() {
    mkdir "$scratch/$mpi" && cd "$scratch/$mpi" || exit
    tree=$PWD/tree
    [ "$($mpicc -show)" != "$($MPICC -show)" ] || tree=$top_builddir
    echo "$tree" >where
    check "$mpi: everything builds" build
    library_on 'one rank' 0
    library_on 'five ranks on three clocks' '0 1000 0 1000 9000'
    check_with python3 "$mpi: profiles are summed and traces merged" merges
    test_tools
    if [ "$tree" = "$top_builddir" ]; then
        library_on 'two ranks on one clock' '0 0'
        check "$mpi: the example runs" example_runs
        check "$mpi: wtime-sync refuses a bad time, once" tool_refuses_a_bad_time
    fi
}

# wrong_mpi OURS THEIRS PROGRAM
wrong_mpi() {
    use_mpi "$2"
    status_is 125 launch 1 "$(cat "$scratch/$1/where")/wtime-run" --global "$scratch/$2/$3" 2>err
    grep 'built for another MPI: it uses .*libmpi.*, but the program uses .*libmpi' err
}

test_mismatches() {
    for pair in 'mpich openmpi' 'openmpi mpich'; do
        for program in global fortran3; do
            name="--global for ${pair% *} refuses $program of ${pair#* }"
            if [ -x "$scratch/mpich/$program" ] && [ -x "$scratch/openmpi/$program" ]; then
                check "$name" wrong_mpi $pair $program
            else
                skip "$name" "it needs both MPIs"
            fi
        done
    done
}

other_programs_are_left_alone() {
    "$top_builddir/wtime-run" --global --verbose cat /proc/self/maps >out
    status_is 1 grep libmpi out
}

if [ ! -f "$top_builddir/.libs/libwtime-global.so" ]; then
    skip "libwtime-mpi" "this build has no MPI, or no shared libraries"
elif [ "$WTIME_KIND" = gettimeofday ]; then
    skip "libwtime-mpi" "skew.c does not change gettimeofday"
else
    $CC -O2 -shared -fPIC $includes -o skew.so "$here/skew.c" -ldl
    $CC $CFLAGS -o plugin "$top_srcdir/test/interpose/plugin.c" -ldl
    check "--global loads no MPI into a program that has none" other_programs_are_left_alone
    each_mpi test_mpi
    test_mismatches
fi
finish

#!/bin/sh
# wtime_mod and <wtime/chrono.hpp>, from the build tree.
# shellcheck disable=SC2086,SC2154 # flags are lists of words; the variables come from make and the helpers
# shellcheck source=test/tap.sh
. "$top_srcdir/test/tap.sh"
# shellcheck source=test/mpi/launch.sh
. "$top_srcdir/test/mpi/launch.sh"

here=$top_srcdir/test/bindings
# shellcheck source=test/install/wrappers.sh
. "$top_srcdir/test/install/wrappers.sh"

libs="-L$top_builddir/.libs -Wl,-rpath,$top_builddir/.libs -pthread"
for flag in $CFLAGS; do
    case $flag in -fsanitize=* | --coverage | -m32) libs="$libs $flag" ;; esac
done
export ASAN_OPTIONS=detect_leaks=0 # the MPI libraries leak

chrono_is_a_clock() {
    $CXX -std="$1" -pedantic -Wall -Wextra -Werror -I"$top_builddir/include" \
        -I"$top_srcdir/include" "$here/chrono.cpp" $libs -lwtime -o chrono
    ./chrono
}

# runs_without_mpi PROGRAM FLAG...
runs_without_mpi() {
    program=$1
    shift
    $WTIME_FC "$@" -I"$top_builddir" "$here/$program.f90" $libs -lwtime-fortran -lwtime -o serial
    ./serial >out 2>errors
}

module_works_without_mpi() {
    runs_without_mpi module "$@"
    json='{"name": "spin", "median_ns": 1000.0000, "low_ns": 2000.0000, "high_ns": 3000.0000,'
    json="$json"' "min_ns": 4000.0000, "mean_ns": 5000.0000, "p99_ns": 6000.0000, "samples": 7,'
    json="$json"' "batch": 8, "late": 9, "settled": false, "optimized_away": true,'
    json="$json"' "oversubscribed": false, "error": 10}'
    printf '%s\n' "$json" "$json" between 'spin: 1.000 us' 'no result' >expected
    sed 's/ (.*//' out | diff expected -
}

names_lose_only_trailing_blanks() {
    python3 -c 'import json, re
report = json.dumps(json.load(open("report.json")))
assert re.findall(r"\"name\": \"(.*?)\"", report) == ["outer", "inner loop"], report
assert "\"unbalanced\": 0" in report and not re.search(r"\"open\": [1-9]", report), report
events = json.load(open("trace.json"))["traceEvents"]
assert [event["name"] for event in events].count("inner loop") == 2, events'
}

only_a_failure_that_nobody_takes_is_printed() {
    grep 'cannot write missing/printed.json' errors
    status_is 1 grep taken errors
}

module_works_under_mpi() {
    rm -f ./*merged.json ./*lanes.json
    [ "$PROFILER" = yes ] || set -- "$@" -DNO_PROFILER
    $mpifort "$@" -I"$top_builddir" "$here/module_mpi.F90" $libs -lwtime-mpi-fortran \
        -lwtime-fortran -lwtime-mpi -lwtime -o parallel
    launch 2 ./parallel
    [ "$PROFILER" = yes ] || return 0
    for kind in '' wide-; do
        grep '"rank_total"' ${kind}merged.json
        grep traceEvents ${kind}lanes.json
    done
}

mistakes_are_named() {
    status_is 1 ./parallel unsynced 2>errors
    grep 'needs wtime_mpi_sync first' errors
    status_is 1 ./parallel early 2>errors
    grep 'wtime_mpi_sync: called before MPI_Init' errors
}

for standard in c++11 c++20; do
    if echo 'int main() {}' | $CXX -std=$standard -fsyntax-only -xc++ - 2>/dev/null; then
        check "wtime_clock is a Clock in $standard" chrono_is_a_clock $standard
    else
        skip "wtime_clock is a Clock in $standard" "there is no compiler for it"
    fi
done

if [ -z "${WTIME_FC-}" ]; then
    skip wtime_mod "it was not built"
    finish
    exit
fi
# The flags are gfortran's.
case $WTIME_FC in
*gfortran*) wide='-fdefault-integer-8 -fdefault-real-8 -fdefault-double-8' ;;
*) wide= && skip "wtime_mod works with 8-byte defaults" "the compiler is not gfortran" ;;
esac
[ -z "$wide" ] || check "wtime_mod works with 8-byte defaults" module_works_without_mpi $wide
check module_works_without_mpi module_works_without_mpi
[ -z "$wide" ] || check_profiler "regions work with 8-byte defaults" runs_without_mpi module_regions $wide
check_profiler "regions work" runs_without_mpi module_regions
if have python3; then
    check_profiler names_lose_only_trailing_blanks names_lose_only_trailing_blanks
else
    skip names_lose_only_trailing_blanks "python3 is not installed"
fi
check_profiler only_a_failure_that_nobody_takes_is_printed only_a_failure_that_nobody_takes_is_printed

if [ -f "$top_builddir/libwtime-mpi-fortran.la" ] && have "$mpifort" && have "$mpiexec"; then
    export MPICH_FC="$WTIME_FC" OMPI_FC="$WTIME_FC"
    for binding in 1:mpif.h 2:mpi 3:mpi_f08; do
        check "wtime_mod works with ${binding#*:}" module_works_under_mpi -DBINDING="${binding%:*}"
        [ -z "$wide" ] || check "likewise with 8-byte defaults" \
            module_works_under_mpi -DBINDING="${binding%:*}" $wide
    done
    check mistakes_are_named mistakes_are_named
else
    skip "wtime_mod under MPI" "it was built without MPI, or mpifort or mpiexec is missing"
fi
finish

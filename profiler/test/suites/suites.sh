#!/bin/sh
# `make check-suites`: runs MPICH's and mpi4py's own tests, plainly and under wtime-run --report
# --trace, and compares the two. doc/building.md has the variables.
# The folder $1 keeps the sources and every result, so a second run repeats only the tests that have
# not passed under this build of wtime.
# shellcheck disable=SC2086 # flags are lists of words
set -u
mkdir -p "$1"
cache=$(cd "$1" && pwd)
# shellcheck source=test/tap.sh
. "${top_srcdir:?}/test/tap.sh"
# shellcheck source=test/mpi/launch.sh
. "$top_srcdir/test/mpi/launch.sh"
here=$top_srcdir/profiler/test/suites
mpich=$cache/mpich/test/mpi
: "${SUITE_FOLDERS:=errors attr comm group info init errhan mpi_t topo datatype pt2pt part coll rma
    io threads spawn impls mpi4py}" "${SUITE_SECONDS:=60}"
: "${SUITE_PYTHON:=/usr/bin/python3}" "${SUITE_MPIEXEC:=mpiexec.openmpi}"
WITHOUT_MPI_INIT='^init/session'
SLOWDOWN=3 # the time limit under wtime-run, in units of the plain one
build=$(cat "$top_builddir"/.libs/libwtime*.so | cksum | cut -d' ' -f1)
same=0 different=0 unusable=0

# attempt FOLDER SECONDS COMMAND...: runs it in FOLDER, and leaves its status and output there.
attempt() (
    rm -rf "$1" && mkdir -p "$1" && cd "$1" || exit
    shift
    timeout -k 2 "$@" >out 2>err </dev/null
    echo $? >status
)

timed_out() {
    grep -qx '124\|137' "$1/status"
}

# is_unusable FOLDER: the plain run there gives nothing to compare with, and $reason says why. Only
# MPICH has tests that are meant to abort.
is_unusable() {
    if timed_out "$1"; then
        reason="it takes over $SUITE_SECONDS s without wtime"
    elif [ "${name%%/*}" = mpi4py ] && ! grep -qx 0 "$1/status"; then
        reason="it fails without wtime: see $results"
    else
        return 1
    fi
}

# A test may be meant to abort, and its output then holds addresses and process IDs. One that ends
# well prints the same lines, and leaves a report and a trace if it calls MPI_Init.
is_the_same() {
    plain=$1 ours=$2
    if ! grep -qx 0 "$plain/status"; then
        ! grep -qx 0 "$ours/status" && ! timed_out "$ours"
        return
    fi
    cmp -s "$plain/status" "$ours/status" &&
        [ "$(sort "$plain/out")" = "$(sort "$ours/out")" ] &&
        { echo "$name" | grep -qE "$WITHOUT_MPI_INIT" || python3 -S -c 'import json, sys
for path in sys.argv[1:]: json.load(open(path))' "$ours/report.json" "$ours/trace.json"; }
}

# compare NAME LAUNCHER PROGRAM...: LAUNCHER is a command with its arguments.
compare() {
    name=$1 launcher=$2
    shift 2
    results=$cache/results/$(echo "$name" | tr -c 'A-Za-z0-9_\n' -)
    if [ ! -f "$results/plain/status" ] || is_unusable "$results/plain"; then
        attempt "$results/plain" "$SUITE_SECONDS" $launcher "$@"
    fi
    if is_unusable "$results/plain"; then
        skip "$name" "$reason"
        unusable=$((unusable + 1))
        return
    fi
    [ -f "$results/same-$build" ] || attempt "$results/wtime" $((SLOWDOWN * SUITE_SECONDS)) \
        $launcher "$top_builddir/wtime-run" --report=report.json --trace=trace.json "$@"
    cases=$((cases + 1))
    if [ -f "$results/same-$build" ] || is_the_same "$results/plain" "$results/wtime"; then
        echo "ok $cases - $name (status $(cat "$results/plain/status"))"
        : >"$results/same-$build"
        rm -f "$results/wtime/trace.json"
        same=$((same + 1))
    else
        echo "not ok $cases - $name: see $results"
        different=$((different + 1))
    fi
    grep '^wtime' "$results/wtime/err" | sort -u | sed 's/^/# /'
}

logged() {
    "$@" >"$cache/build.log" 2>&1 </dev/null && return
    echo "Bail out! '$*' failed; see $cache/build.log"
    exit 2
}

configure_mpich() (
    [ -d "$cache/mpich" ] || sh "$top_srcdir/test/debian-source.sh" mpich "$cache/mpich" || exit
    cd "$mpich" || exit
    [ -f dtpools/Makefile ] || CONFIG_SHELL=/bin/sh ./configure MPICC=mpicc.mpich CFLAGS=-O0 \
        --enable-romio --disable-fortran --disable-cxx --disable-dtpools --disable-shared \
        --disable-dependency-tracking --disable-maintainer-mode
)

# mpich_test FOLDER PROGRAM RANKS SETTING...: a line of a list of MPICH's.
mpich_test() {
    program=$1/$2 ranks=${3:-2} arguments='' variables='' options=''
    [ $# -lt 3 ] || shift
    shift 2
    for setting; do
        case $setting in
        arg=*) arguments="$arguments ${setting#*=}" ;;
        env=*) variables="$variables ${setting#*=}" ;;
        mpiexecarg=*) options="$options ${setting#*=}" ;;
        mem=* | xfail=*) return ;; # it needs gigabytes, or MPICH is known to fail it
        esac
    done
    # Tests that spawn need other programs of their folder, and look for them in the PATH.
    case $program in
    *spawn/*) logged make -C "$mpich/${program%/*}" ;;
    *) [ -x "$mpich/$program" ] || logged make -C "$mpich/${program%/*}" "${program##*/}" ;;
    esac
    compare "$program $ranks$variables$arguments" \
        "env PATH=$mpich/${program%/*}:$PATH LD_PRELOAD=$scratch/nap.so $variables
        mpiexec.mpich $options -n $ranks" "$mpich/$program" $arguments
}

# A line of a folder's list names a test, or a folder below it.
mpich_folder() {
    sed 's/#.*//; /^ *$/d' "$mpich/$1/testlist" | while read -r entry rest; do
        if [ -d "$mpich/$1/$entry" ]; then mpich_folder "$1/$entry"; else echo "$1 $entry $rest"; fi
    done
}

mpich_suite() {
    logged configure_mpich
    mpich_folder "$1" >list
    while read -r line; do mpich_test $line; done <list
}

mpi4py_suite() {
    [ -d "$cache/mpi4py" ] || sh "$top_srcdir/test/debian-source.sh" mpi4py "$cache/mpi4py" || exit
    for file in "$cache"/mpi4py/test/test_*.py; do
        compare "mpi4py/${file##*/}" \
            "env OMPI_MCA_mpi_yield_when_idle=1 LD_PRELOAD=$scratch/nap.so
            $SUITE_MPIEXEC --bind-to none -n 3" \
            "$SUITE_PYTHON" "$here/verdicts.py" "$file"
    done
}

sh "$top_srcdir/test/need-packages.sh" dpkg-dev python3-mpi4py
unset MAKEFLAGS MFLAGS CFLAGS
$CC -shared -fPIC -o nap.so "$here/nap.c" -ldl || exit
for folder in $SUITE_FOLDERS; do
    if [ "$folder" = mpi4py ]; then mpi4py_suite; else mpich_suite "$folder"; fi
done
finish
echo "$same the same, $different different, $unusable skipped"
[ $different -eq 0 ] && [ $same -gt 0 ]

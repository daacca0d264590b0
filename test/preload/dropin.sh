#!/bin/sh
# Programs that know nothing of wtime read our clock, under both MPIs and from every language.
# shellcheck source=test/tap.sh
. "${top_srcdir:?}/test/tap.sh"
# shellcheck source=test/mpi/launch.sh
. "$top_srcdir/test/mpi/launch.sh"
run=$top_builddir/wtime-run
libs=$top_builddir/.libs

[ -x "$run" ] || skip_all "libwtime-preload was not built"
skip_if_sanitized "a sanitized library cannot be preloaded"
report=
[ "${PROFILER-}" != yes ] || report=--report=report.txt

# twice PATTERN: both ranks printed it. Not counted by lines, since the ranks' newlines interleave.
twice() {
    cat out
    [ "$(grep -o "$1" out | wc -l)" -eq 2 ]
}

c_is_preloaded() {
    $mpicc -o program "$top_srcdir/test/preload/dropin.c" -ldl
    launch 2 "$run" --verbose ./program >out 2>&1
    twice 'on our clock'
    twice 'MPI_Wtime ran on'
    launch 1 ./program | grep 'on another clock'
}

c_is_linked() {
    $mpicc -o program "$top_srcdir/test/preload/dropin.c" -L"$libs" -Wl,-rpath,"$libs" \
        -lwtime-preload -ldl
    launch 2 ./program >out
    twice 'on our clock'
    WTIME_VERBOSE=N WTIME_TIMER=tsc launch 2 ./program 2>err
    grep '^wtime: WTIME_TIMER=tsc was ignored' err
    grep '^wtime: WTIME_VERBOSE=N was ignored' err
    [ "$(grep -c '^wtime' err)" -eq 2 ]
}

global_confirms_once() {
    $mpicc -o program "$top_srcdir/doc/examples/pingpong.c" -L"$libs" -Wl,-rpath,"$libs" \
        -lwtime-preload
    launch 2 "$run" -gv ./program >out 2>&1
    twice 'MPI_Wtime ran on'
    twice 'wtime: process'
}

# With this in front of libwtime, whatever reaches our clock gets two telltale values.
build_telltale() {
    echo 'double wtimep_seconds_since(long long origin) { return 4242.5; }
          double wtime_resolution(void) { return 7.25; }' | $CC -xc -shared -fPIC -o telltale.so -
}

telltale() {
    build_telltale
    launch 2 env LD_PRELOAD="$scratch/telltale.so" "$run" "$@" >out
}

fortran_is_preloaded() {
    $mpifort -D"$1" -o program "$top_srcdir/test/preload/dropin.F90"
    telltale ./program
    twice '4242.500 4242.500 7.250 7.250'
}

# Open MPI's own MPI_Wtime may be called at any time, so such programs exist.
malloc_may_read_the_time() {
    $mpicc -o program "$top_srcdir/test/preload/dropin_malloc.c" -rdynamic
    for option in --origin=boot --global $report; do
        launch 2 env WTIME_TIMER=unknown timeout -s KILL 60 "$run" "$option" ./program >out
        twice 'in order'
    done
}

programs() {
    check "$mpi: malloc and getenv may call MPI_Wtime" malloc_may_read_the_time
    check "$mpi: C, preloaded" c_is_preloaded
    check "$mpi: C, linked before the MPI library" c_is_linked
    check "$mpi: --global --verbose confirms once, if linked to the drop-in" global_confirms_once
    for binding in MPIF_H USE_MPI USE_MPI_F08; do
        check_fortran "$mpi: Fortran, $binding" fortran_is_preloaded $binding
    done
}

mpi4py_is_preloaded() {
    telltale /usr/bin/python3 -c 'from mpi4py import MPI
import sys
sys.stdout.write("%s %s\n" % (MPI.Wtime(), MPI.Wtick()))'
    twice '4242.5 7.25'
}

hpcc_passes() {
    # Debian's sample input, with a small matrix on a grid of 1 by 2.
    sed -e 's/^[0-9]* *Ns$/256 Ns/' -e 's/^[0-9]* *Ps$/1 Ps/' "$hpcc_input" >hpccinf.txt
    launch 2 "$run" --verbose hpcc >out 2>&1
    twice 'MPI_Wtime ran on'
    grep -x 'Success=1' hpccoutf.txt
    status_is 1 grep FAILED hpccoutf.txt
}

silent_unless_asked() {
    "$run" ls >/dev/null 2>err
    [ ! -s err ]
    "$run" --verbose "$top_builddir/wtime-info" 2>&1 | grep 'no MPI_Wtime call came here'
}

# openmp_is_preloaded SOURCE COMPILER [FLAG...]
openmp_is_preloaded() {
    source=$top_srcdir/test/preload/$1 compiler=$2
    shift 2
    $compiler -o program "$source" "$@"
    build_telltale
    ./program | status_is 1 grep 4242.500
    for option in --origin=boot --global $report; do
        LD_PRELOAD="$scratch/telltale.so" "$run" --verbose "$option" ./program >out 2>err
        grep -x '4242.500 7.250' out
        grep 'omp_get_wtime ran on' err
    done
}

# check_openmp RUNTIME LINK_FLAG
check_openmp() {
    echo 'int main(void) { return 0; }' >"$scratch/empty.c"
    if ! $CC -o "$scratch/empty" "$scratch/empty.c" "$2" 2>/dev/null; then
        skip "OpenMP, $1" "that runtime is not installed"
        return
    fi
    check "OpenMP, $1: C" openmp_is_preloaded dropin_openmp.c "$CC" "$2"
    check_with gfortran "OpenMP, $1: Fortran" openmp_is_preloaded dropin_openmp.f90 gfortran "$2"
}

check_openmp libgomp -l:libgomp.so.1
check_openmp libomp -l:libomp.so.5
check "the drop-in is silent, and says when asked that it went unused" silent_unless_asked
each_mpi programs

# Debian builds these two for Open MPI.
hpcc_input=/usr/share/doc/hpcc/examples/_hpccinf.txt
if use_mpi openmpi && /usr/bin/python3 -c 'import mpi4py' 2>/dev/null; then
    check "mpi4py" mpi4py_is_preloaded
else
    skip "mpi4py" "python3-mpi4py is not installed"
fi
if use_mpi openmpi && have hpcc && [ -f $hpcc_input ]; then
    check "hpcc" hpcc_passes
else
    skip "hpcc" "hpcc or its sample input is not installed"
fi
finish

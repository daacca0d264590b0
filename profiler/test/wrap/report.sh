#!/bin/sh
# wtime-run --report, --trace and --harmonize, from the one build, under each MPI and binding.
# shellcheck disable=SC2086,SC2153 # flags are lists of words, and some variables come from make
# shellcheck source=test/tap.sh
. "${top_srcdir:?}/test/tap.sh"
# shellcheck source=test/mpi/launch.sh
. "$top_srcdir/test/mpi/launch.sh"
here=$top_srcdir/profiler/test/wrap
run=$top_builddir/wtime-run
libs=$top_builddir/.libs
includes="-I$top_builddir/include -I$top_srcdir/include"

[ -x "$run" ] || skip_all "wtime-run was not built"
have python3 || skip_all "python3 is not installed"
[ "$WTIME_KIND" != gettimeofday ] || skip_all "skew.c does not change gettimeofday"
export MPICH_CC="$CC" OMPI_CC="$CC"
# The MPI libraries leak, and the imitated clock is preloaded ahead of the sanitizer's runtime.
export ASAN_OPTIONS=detect_leaks=0:verify_asan_link_order=0

expect() {
    python3 "$here/report.py" "$@"
}

# reports CHECK RANKS PROGRAM...
reports() {
    check_name=$1 ranks=$2
    shift 2
    rm -f r.json out
    launch "$ranks" "$run" --report=r.json "$@"
    expect "$check_name" "$ranks"
}

build() {
    $mpicc $CFLAGS $includes -pthread -DWTIME_PROFILE -o programs "$here/programs.c" -L"$libs" \
        -Wl,-rpath,"$libs" -lwtime
    $mpicc $CFLAGS -O0 -pthread -o planted "$here/planted.c"
}

three_clocks_are_merged() {
    STARTS_AT_ZERO=1 on_clocks '1000 0 9000' "$run" --report=r.json --trace=t.json ./programs planted
    expect trace 3
}

delay_is_found_across_clocks() {
    on_clocks '0 9000' "$run" --report=r.json ./programs planted
    expect planted 2
}

# The C library is told to overwrite what is freed.
freed_handles_are_not_read() {
    GLIBC_TUNABLES=glibc.malloc.tcache_count=0 MALLOC_PERTURB_=165 reports freed 2 ./programs threads-free
}

waits_are_found() {
    reports waits 3 sh -c "exec ./planted $1 >>out"
}

text_opens_with_the_answer() {
    launch 3 "$run" --report ./programs planted 2>err
    [ "$(grep -c '^3 ranks ran for' err)" -eq 1 ]
    grep "^Rank 2 on $(uname -n) causes .* before MPI_Allreduce" err
    grep -E '^MPI_Allreduce +1024 +3 ' err
    grep -A 3 ' solve$' err | grep '   MPI_Allreduce$'
}

exception_leaves_a_call() {
    $mpicc $CFLAGS -DOMPI_SKIP_MPICXX -x c++ -o thrown "$here/thrown.cc" -lstdc++
    reports thrown 2 ./thrown
}

fortran_is_reported() {
    $mpifort -DBINDING="$1" -o fortran "$here/late.F90"
    reports binding 3 ./fortran
}

another_tool_stacks() {
    $mpicc -shared -fPIC -o libstacked.so "$here/stacked.c"
    # shellcheck disable=SC2016 # the rank's shell expands it
    for order in 'LD_PRELOAD=./libstacked.so:$LD_PRELOAD' 'LD_PRELOAD=$LD_PRELOAD:./libstacked.so'; do
        reports planted 3 sh -c "$order exec ./programs planted" 2>err
        [ "$(grep -c '^the other tool saw it' err)" -eq 6 ]
    done
}

barriers_are_harmonized() {
    launch 2 "$run" --harmonize --report=r.json ./programs barriers 2>err
    [ "$(grep -c 'harmonize.* 10 barriers.* missed [0-9]* of their 20 starts' err)" -eq 1 ]
    expect barriers 2
}

crowded_ranks_keep_the_plain_barrier() {
    launch 2 taskset -c "$(one_cpu)" "$run" --harmonize ./programs barriers 2>err
    [ "$(grep -c '^wtime' err)" -eq 1 ]
    grep 'more ranks than CPUs' err
}

bad_path_is_named_first_and_nothing_is_lost() {
    launch 3 "$run" --report=missing/r.txt --trace=missing/t.json ./programs planted 2>err
    sed '/the program has started/q' err >early
    [ "$(grep -ci 'missing/r.txt.*No such file' early)" -eq 1 ]
    [ "$(grep -ci 'missing/t.json.*No such file' early)" -eq 1 ]
    grep '^Rank 2 on .* causes' err
}

ranks_with_other_options_hang_nobody() {
    rm -f r.json
    launch 1 "$run" --report=r.json ./programs barriers : -n 1 "$run" --global ./programs barriers 2>err
    [ "$(grep -c -- '--report cannot take effect: .* same options' err)" -eq 1 ]
    [ ! -e r.json ]
}

test_mpi() {
    check "$mpi: the program builds" build
    check "$mpi: a trace is in order across three clocks" three_clocks_are_merged
    check "$mpi: a planted delay is found across two" unless_busy delay_is_found_across_clocks
    for family in messages irregular collectives windows-and-files; do
        check "$mpi: waiting is found in $family" unless_busy waits_are_found $family
    done
    check "$mpi: a collective may fail on one rank" unless_busy reports failure 2 ./programs failure
    check "$mpi: MPI_Pcontrol leaves a phase out" unless_busy reports paused 2 ./programs paused
    check "$mpi: traffic is counted by world rank" reports traffic 3 ./programs traffic
    check "$mpi: passive-target calls are timed, and unsplit" reports passive 1 ./programs passive
    check "$mpi: every collective is counted once, with its size" reports every 3 ./programs every
    check "$mpi: a type's handle may be reused" reports types 1 ./programs types
    check "$mpi: invalid arguments are left to the call" reports invalid 1 ./programs threads-invalid
    check "$mpi: a wildcard may outlive its communicator" reports outlives 1 ./programs outlives
    check "$mpi: threads' calls all count" reports threads 2 ./programs threads
    check "$mpi: a thread may free the handles of another's call" freed_handles_are_not_read
    check "$mpi: communicators are freed in any order" reports communicators 4 ./programs communicators
    check "$mpi: delete callbacks run in MPI_Comm_free" reports callbacks 2 ./programs callbacks
    check "$mpi: MPI_Comm_idup may be in progress" reports idup 2 --harmonize ./programs idup
    check "$mpi: barriers of the world are harmonized" unless_busy barriers_are_harmonized
    case $CFLAGS in *-fsanitize=*) return ;; esac
    check "$mpi: memory does not grow with calls or communicators" launch 1 "$run" --report ./programs churn
    check "$mpi: another PMPI tool stacks, before or after" unless_busy another_tool_stacks
    check_with "${CXX%% *}" "$mpi: an error handler may throw" exception_leaves_a_call
    for binding in 1:mpif.h 2:mpi 3:mpi_f08; do
        check_fortran "$mpi: --report through ${binding#*:}" unless_busy fortran_is_reported "${binding%:*}"
    done
}

# These do not depend on the MPI, so they run under the last one alone.
test_once() {
    check "the text report opens with the answer" unless_busy text_opens_with_the_answer
    check "calls count even where the regions are too deep" reports deep 1 ./programs deep
    check_with taskset "crowded ranks keep the plain barrier" crowded_ranks_keep_the_plain_barrier
    check "a bad path is named first, and nothing is lost" unless_busy bad_path_is_named_first_and_nothing_is_lost
    check "ranks with other options hang nobody" ranks_with_other_options_hang_nobody
}

build_skew
each_mpi test_mpi
for abi in other standard openmpi mpich; do
    if use_mpi $abi; then
        test_once
        break
    fi
done

# Debian builds mpi4py for Open MPI, which can also run many ranks on few CPUs.
case $CFLAGS in *-fsanitize=*) ;; *)
    if use_mpi openmpi; then
        check "openmpi: the program builds again" build
        check "32 ranks are merged" unless_busy reports planted 32 ./programs planted
    fi
    if use_mpi openmpi && /usr/bin/python3 -c 'import mpi4py' 2>/dev/null; then
        check "--report through mpi4py" unless_busy reports binding 3 /usr/bin/python3 "$here/late.py"
    else
        skip "--report through mpi4py" "it needs python3-mpi4py and Open MPI"
    fi
    ;;
esac
finish

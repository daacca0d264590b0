#!/bin/sh
# wtime-run --report, --trace and --harmonize, from the one build, under each MPI and binding.
# shellcheck disable=SC2086,SC2153 # flags are lists of words, and some variables come from make
# shellcheck source=test/tap.sh
. "${top_srcdir:?}/test/tap.sh"
# shellcheck source=test/mpi/launch.sh
. "$top_srcdir/test/mpi/launch.sh"
here=$top_srcdir/test/preload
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
    rm -f r.json
    launch "$ranks" "$run" --report=r.json "$@"
    expect "$check_name" "$ranks"
}

build() {
    $mpicc $CFLAGS $includes -pthread -DWTIME_PROFILE -o late "$here/late.c" -L"$libs" \
        -Wl,-rpath,"$libs" -lwtime
}

three_clocks_are_merged() {
    STARTS_AT_ZERO=1 on_clocks '1000 0 9000' "$run" --report=r.json --trace=t.json ./late planted
    expect trace 3
}

text_opens_with_the_finding() {
    launch 3 "$run" --report ./late planted 2>err
    [ "$(grep -c '^wtime report: 3 ranks on 1 host ran for' err)" -eq 1 ]
    grep "^Waited for most: rank 2 on $(uname -n), .* mostly in MPI_Allreduce" err
    grep -E '^MPI_Allreduce +1024 +3 ' err
    grep -A 3 ' solve$' err | grep '   MPI_Allreduce$'
}

wait_within_the_error_is_blamed_on_nobody() {
    SKEW_STEP_S=5 on_clocks '0 0 1000' "$run" --report=r.json ./late planted
    expect blameless 3
}

fortran_is_reported() {
    $mpifort -DBINDING="$1" -o fortran "$here/late.F90"
    reports binding 3 ./fortran
}

another_tool_stacks() {
    $mpicc -shared -fPIC -o libstacked.so "$here/stacked.c"
    # shellcheck disable=SC2016 # the rank's shell expands it
    for order in 'LD_PRELOAD=./libstacked.so:$LD_PRELOAD' 'LD_PRELOAD=$LD_PRELOAD:./libstacked.so'; do
        reports planted 3 sh -c "$order exec ./late planted" 2>err
        [ "$(grep -c '^the other tool saw it' err)" -eq 6 ]
    done
}

barriers_are_harmonized() {
    launch 2 "$run" --harmonize --report=r.json ./late barriers 2>err
    [ "$(grep -c 'harmonize.* 10 barriers.* missed [0-9]* of their 20 starts' err)" -eq 1 ]
    expect barriers 2
}

crowded_ranks_keep_the_plain_barrier() {
    launch 2 taskset -c "$(one_cpu)" "$run" --harmonize ./late barriers 2>err
    [ "$(grep -c '^wtime' err)" -eq 1 ]
    grep 'more ranks than CPUs' err
}

bad_path_is_named_first_and_nothing_is_lost() {
    launch 3 "$run" --report=missing/r.txt --trace=missing/t.json ./late planted 2>err
    sed '/the program has started/q' err >early
    [ "$(grep -c 'missing/r.txt.*No such file' early)" -eq 1 ]
    [ "$(grep -c 'missing/t.json.*No such file' early)" -eq 1 ]
    grep '^Waited for most: rank 2' err
}

ranks_with_other_options_hang_nobody() {
    rm -f r.json
    launch 1 "$run" --report=r.json ./late barriers : -n 1 "$run" --global ./late barriers 2>err
    [ "$(grep -c -- '--report cannot take effect: .* same options' err)" -eq 1 ]
    [ ! -e r.json ]
}

early_end_leaves_a_partial_report() {
    rm -rf parts && mkdir parts
    launch 2 "$run" --report=parts/r.json --trace=parts/t.json ./late "$1" && false
    ls parts
    expect partial 1 parts/r.json
    grep -q MPI_Barrier parts/t.json
}

signatures_match() {
    # shellcheck disable=SC2046 # a list of flags
    $CXX -std=c++17 -fsyntax-only $includes -I"$top_srcdir/src" \
        $($mpicc -show | tr ' ' '\n' | grep '^-I') "$here/signatures.cc"
}

test_mpi() {
    check "$mpi: the program builds" build
    check "$mpi: a trace is in order across three clocks" three_clocks_are_merged
    if expect crowded 3 2>/dev/null; then
        skip "$mpi: a planted delay is found across them" "a busy machine made the bound too wide"
    else
        check "$mpi: a planted delay is found across them" expect planted 3
    fi
    check "$mpi: every collective is counted once, with its size" reports every 3 ./late every
    check "$mpi: a type's handle may be reused" reports types 1 ./late types
    check "$mpi: threads' calls all count" reports threads 2 ./late threads
    check "$mpi: communicators are freed in any order" reports communicators 4 ./late communicators
    check "$mpi: delete callbacks run in MPI_Comm_free" reports callbacks 2 ./late callbacks
    check "$mpi: MPI_Comm_idup may be in progress" reports idup 2 --harmonize ./late idup
    if [ "$(nproc)" -gt 1 ]; then
        check "$mpi: barriers of the world are harmonized" barriers_are_harmonized
    else
        skip "$mpi: barriers of the world are harmonized" "it takes two CPUs"
    fi
    case $CFLAGS in *-fsanitize=*) return ;; esac
    check "$mpi: memory does not grow with calls or communicators" launch 1 "$run" --report ./late churn
    check "$mpi: another PMPI tool stacks, before or after" another_tool_stacks
    check "$mpi: MPI_Abort leaves a partial report" early_end_leaves_a_partial_report aborts
    check "$mpi: so does SIGTERM" early_end_leaves_a_partial_report terminated
    for binding in 1:mpif.h 2:mpi 3:mpi_f08; do
        check_fortran "$mpi: --report through ${binding#*:}" fortran_is_reported "${binding%:*}"
    done
    if [ "$mpi" = mpich ]; then
        check_with "${CXX%% *}" "the table's signatures are those of mpi.h" signatures_match
    fi
}

# These do not depend on the MPI, so they run under the last one alone.
test_once() {
    check "the text report opens with the finding" text_opens_with_the_finding
    check "a wait within the clock's error is blamed on nobody" wait_within_the_error_is_blamed_on_nobody
    check_with taskset "crowded ranks keep the plain barrier" crowded_ranks_keep_the_plain_barrier
    check "a bad path is named first, and nothing is lost" bad_path_is_named_first_and_nothing_is_lost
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
        check "32 ranks are merged" reports planted 32 ./late planted
    fi
    if use_mpi openmpi && /usr/bin/python3 -c 'import mpi4py' 2>/dev/null; then
        check "--report through mpi4py" reports binding 3 /usr/bin/python3 "$here/late.py"
    else
        skip "--report through mpi4py" "it needs python3-mpi4py and Open MPI"
    fi
    ;;
esac
finish

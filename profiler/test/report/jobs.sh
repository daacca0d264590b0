#!/bin/sh
# A job under wtime-run leaves one merged report however it ends, and wtime-report reads its records.
# shellcheck disable=SC2086,SC2046 # flags and process IDs are lists of words
# shellcheck source=test/tap.sh
. "${top_srcdir:?}/test/tap.sh"
# shellcheck source=test/mpi/launch.sh
. "$top_srcdir/test/mpi/launch.sh"
# shellcheck source=profiler/test/report/subject.sh
. "$top_srcdir/profiler/test/report/subject.sh"
run=$top_builddir/wtime-run report=$top_builddir/wtime-report ranks=$scratch/ranks

[ -x "$run" ] || skip_all "wtime-run was not built"
have python3 || skip_all "python3 is not installed"
skip_if_sanitized "a sanitizer has signal handlers and a leak check of its own"
export MPICH_CC="$CC" OMPI_CC="$CC" OMPI_MCA_odls_base_sigkill_timeout=0

build() {
    $mpicc -shared -fPIC -DLIBRARY -o "$ranks.so" "$top_srcdir/profiler/test/report/ranks.c"
    $mpicc -o "$ranks" "$top_srcdir/profiler/test/report/ranks.c" "$ranks.so"
}

# barriers_are COUNT REASON [FILE]
barriers_are() {
    holds "${3:-r.json}" "j.get('partial_reason', '').endswith('$2') and ('partial' in j) == bool('$2') and
        [c['count'] for c in j['calls'] + j['regions'] if c['name'] == 'MPI_Barrier'] == [$1] * 2"
}

# start ARGUMENT...: starts two ranks in the background, and waits until they run.
start() {
    launch 2 "$run" "$@" 2>err &
    await test -s pid.0 -a -s pid.1
}

has_copies() {
    [ "$(find . -name '*.record' | wc -l)" -eq 2 ]
}

signal_leaves_one_report_that_shows_the_hang() {
    start --report=r.json --trace=t.json "$ranks" hang
    sleep 0.5 # for the ranks to get from there into their calls
    kill -TERM $(cat pid.*)
    wait $! && false
    barriers_are 2 SIGTERM
    holds t.json "j['otherData']['partial'] and
        [e['pid'] for e in j['traceEvents'] if e['name'] == 'MPI_Barrier'] == [0, 1]"
    grep '"MPI_Recv","ph":"X","pid":0,.*"open":true' t.json
    [ "$(echo ./*.json)" = './r.json ./t.json' ]
    "$report" r.json.records >text
    grep MPI_Recv text
    grep MPI_Allreduce text
    # The command that the job printed gives the same files.
    mv r.json first
    rm t.json
    PATH=$top_builddir:$PATH sh -c "$(sed -n 's/^wtime: .* run: //p' err | tail -n 1)"
    cmp r.json first
    [ -s t.json ]
}

abort_of_one_rank_leaves_a_report() {
    launch 2 "$run" --report=r.json "$ranks" abort && false
    holds r.json "j['partial'] and j['ranks'] == 2 and j['calls']"
}

exit_without_finalize_leaves_a_report() {
    launch 2 "$run" --report=r.json "$ranks" exit || true
    barriers_are 2 'did not finish MPI_Finalize'
}

library_may_finalize_in_its_destructor() {
    launch 2 "$run" --report=r.json "$ranks" late
    barriers_are 2 ''
    files_are r.json
}

program_sees_the_default_action_and_may_restore_it() {
    for step in handle once; do
        launch 1 "$run" --report=$step.json "$ranks" $step && false
        barriers_are 1 SIGTERM $step.json
    done
}

rank_in_the_name_keeps_a_file_for_each() {
    launch 2 "$run" --report=r%r.json "$ranks" exit || true
    barriers_are 1 MPI_Finalize r0.json
    barriers_are 1 MPI_Finalize r1.json
}

report_on_stderr_names_its_records_last() {
    launch 2 "$run" --report "$ranks" exit 2>err || true
    grep '^partial report' err
    grep '^wtime' err | tail -n 1 | grep 'wtime-report .*/wtime.records$'
    "$report" wtime.records | grep MPI_Barrier
}

copies_can_be_read_meanwhile_and_go_at_a_good_end() {
    start --report=r.json "$ranks" run
    await has_copies
    "$report" --report=now.json r.json.records
    barriers_are 2 'while the program ran' now.json
    touch stop
    wait $!
    barriers_are 2 ''
    [ ! -e r.json.records ]
}

files_land_where_asked_and_keep_those_of_the_same_run() {
    mkdir elsewhere
    # shellcheck disable=SC2016 # the inner shell expands them
    "$run" --report=r.json sh -c 'cd elsewhere && "$0" -n 2 "$1" && "$0" -n 1 "$1"' \
        "$mpiexec" "$ranks" 2>err
    barriers_are 2 ''
    barriers_are 1 '' r.[0-9]*.json
    grep 'written by someone else' err
}

report_is_not_written_into_the_programs_file() {
    launch 1 "$run" --report "$ranks" reuse 2>err
    [ ! -s data ]
    grep MPI_Barrier err
}

# The sample is from three ranks of `ranks.c hang` on x86-64, which SIGTERM ended.
unpack_sample() {
    gzip -dc "$top_srcdir/profiler/test/report/version1.tar.gz" | tar -xf -
}

records_of_version_1_are_still_read() {
    unpack_sample
    "$report" --report=r.json --trace=t.json version1.records
    barriers_are 3 SIGTERM
    [ "$(grep -c '"MPI_Barrier","ph":"X"' t.json)" -eq 3 ]
}

unwritable_report_is_printed_and_is_a_failure() {
    unpack_sample
    "$report" --report=nowhere/r.txt version1.records 2>err && false
    grep MPI_Barrier err
}

bad_records_are_named_and_the_rest_is_merged() {
    unpack_sample
    set -- version1.records/*.record
    head -c 1000 "$1" >"${1%0.record}7.record"
    printf x | dd of="$1" bs=1 seek=200 conv=notrunc
    mkfifo "${1%0.record}8.record"
    rm "$3"
    cp "$2" version1.records/19991231-235959-0.1.record
    "$report" --report=r.json version1.records 2>err
    grep '\.0\.record is left out: it is damaged' err
    grep '\.7\.record is left out: it is cut short' err
    grep '\.8\.record is left out: it is not a regular file' err
    grep '2 of 3 ranks have no sound record: 0, 2$' err
    grep 'has records of 2 runs' err
    holds r.json "j['ranks'] == 3 and j['partial'] and j['regions'][0]['count'] == 1"
    "$report" --run=19991231-235959-0 version1.records | grep MPI_Barrier
    status_is 1 "$report" --run=none version1.records
    status_is 1 "$report" missing
    status_is 2 "$report"
}

under_mpi() {
    check "$mpi: $1" in_new_folder "$1"
}

test_mpi() {
    check "$mpi: the program builds" build
    under_mpi signal_leaves_one_report_that_shows_the_hang
    under_mpi abort_of_one_rank_leaves_a_report
    under_mpi exit_without_finalize_leaves_a_report
    under_mpi library_may_finalize_in_its_destructor
    # The rest does not depend on the MPI.
    [ -z "${has_run:-}" ] || return 0
    has_run=1
    under_mpi program_sees_the_default_action_and_may_restore_it
    under_mpi rank_in_the_name_keeps_a_file_for_each
    under_mpi report_on_stderr_names_its_records_last
    under_mpi copies_can_be_read_meanwhile_and_go_at_a_good_end
    under_mpi files_land_where_asked_and_keep_those_of_the_same_run
    under_mpi report_is_not_written_into_the_programs_file
}

each_mpi test_mpi
for test in records_of_version_1_are_still_read bad_records_are_named_and_the_rest_is_merged \
    unwritable_report_is_printed_and_is_a_failure; do
    if python3 -c 'import sys; sys.exit(sys.byteorder != "little")'; then
        try $test
    else
        skip $test "the sample is little-endian"
    fi
done
finish

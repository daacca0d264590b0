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
export MPICH_CC="$CC" OMPI_CC="$CC"

build() {
    $mpicc -shared -fPIC -DLIBRARY -o "$ranks.so" "$top_srcdir/profiler/test/report/ranks.c"
    $mpicc -o "$ranks" "$top_srcdir/profiler/test/report/ranks.c" "$ranks.so"
}

# barriers_are COUNT REASON [FILE]
barriers_are() {
    holds "${3:-r.json}" "j.get('partial_reason', '').endswith('$2') and ('partial' in j) == bool('$2') and
        [c['count'] for c in j['calls'] + j['regions'] if c['name'] == 'MPI_Barrier'] == [$1] * 2"
}

# start ARGUMENT...: starts two ranks in the background, and waits until they run. A signal to $! goes
# to the launcher.
start() {
    timeout --foreground 300 "$mpiexec" -n 2 "$run" "$@" 2>err &
    await test -s pid.0 -a -s pid.1
}

has_copies() {
    [ "$(find . -name '*.record' | wc -l)" -eq 2 ]
}

# The merge may outlast the launcher.
has_merged() {
    [ "$(find . -name '*.merged' | grep -c 'merged$')" -eq "${1:-1}" ]
}

signal_leaves_one_report_that_shows_the_hang() {
    start --report=r.json --trace=t.json "$ranks" hang
    sleep 0.5 # for the ranks to get from there into their calls
    kill -TERM $(cat pid.*)
    wait $! && false
    await has_merged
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

# stopped_by SIGNAL STEP: the launcher gets the signal. Open MPI 5's then passes on no more text.
stopped_by() {
    start --report "$ranks" "$2"
    kill -"$1" $!
    wait $! || true
    await has_merged
    [ "$(grep -c '^partial report' wtime.records/*.txt)" -eq 1 ]
    [ "$(find . -name '*.ended' | wc -l)" -eq 2 ]
    "$mpiexec" --version | grep 'Open MPI) [5-9]' || [ "$(grep -c '^partial report' err)" -eq 1 ]
}

ctrl_c_leaves_one_report() {
    stopped_by INT hang
}

sigterm_to_the_launcher_also_stops_a_program_that_defers_ctrl_c() {
    stopped_by TERM python
}

# Only Open MPI's launcher lets the other rank save.
one_report_follows() {
    await has_merged
    holds r.json "j['partial'] and j['ranks'] == 2 and j['calls']"
    [ "$(grep -c 'run: wtime-report' err)" -eq 1 ]
    [ "$(grep -c '^partial report' err)" -le 1 ]
    [ "$mpi" != openmpi ] || barriers_are 2 "$1"
}

abort_of_one_rank_leaves_one_report() {
    status_is 3 launch 2 "$run" --report --report=r.json "$ranks" abort 2>err
    one_report_follows MPI_Abort
}

signal_to_one_rank_leaves_one_report() {
    start --report --report=r.json "$ranks" hang
    kill -TERM "$(cat pid.1)"
    wait $! && false
    one_report_follows SIGTERM
}

exit_without_finalize_leaves_one_report() {
    launch 2 "$run" --report --report=r.json "$ranks" exit 2>err || true
    one_report_follows 'did not finish MPI_Finalize'
}

# MPICH's launcher sometimes gives the other rank's SIGKILL without wtime too, but always if the
# merge holds one of the rank's pipes or its socket. A script in front of the merge looks for those.
# shellcheck disable=SC2016 # the script expands them
exit_of_one_rank_gives_the_job_its_status() {
    printf '%s\n' '#!/bin/sh' '(ls -l /proc/$$/fd/ >held)' "exec '$report' "'"$@"' >tool
    chmod +x tool
    launch 2 "$run" --report sh -c 'readlink /proc/$$/fd/[12] "/proc/$$/fd/${PMI_FD:-1}" | cat >>given
        WTIME_RUN_TOOL=$PWD/tool exec "$0" quit' "$ranks" 2>err || echo $? >status
    await has_merged
    grep 'Rank 1 was the first to exit' "$(sed -n 's/^wtime: if no report .* read //p' err)"
    if [ "$mpi" = mpich ]; then
        grep -x '[39]' status
        grep socket given
        grep '^l.w' held | status_is 1 grep -F -f given
    else
        grep -x 3 status
    fi
}

# A script in place of wtime-report ends only when it is told to. The log gets both the program's
# buffered text and our message.
# shellcheck disable=SC2016 # the script expands them
exit_flushes_first_and_waits_for_no_merge() {
    printf '%s\n' '#!/bin/sh' 'cut -d " " -f 1,6 /proc/$$/stat >session' \
        'for _ in $(seq 600); do [ -e go ] || sleep 0.1; done' 'touch done' >tool
    chmod +x tool
    status_is 3 "$run" --report=r.json env WTIME_RUN_TOOL="$PWD/tool" "$ranks" fail 2>>log
    [ ! -e 'done' ]
    touch go
    await test -e 'done'
    grep -e 'last words' -e 'ended early' log | head -n 1 | grep 'last words'
    grep -x '\([0-9]*\) \1' session
}

rank_sleeps_in_finalize() {
    launch 2 "$run" --report=r.json "$ranks" leisure
    launch 2 "$run" --harmonize "$ranks" leisure
    on_clocks '0 100' "$run" --global "$ranks" leisure
}

one_run_gives_several_formats() {
    launch 2 "$run" --report=r.json --report --report=r.html --report=r.txt "$ranks" 2>err
    barriers_are 2 ''
    grep -i '<html' r.html
    grep MPI_Barrier r.txt
    grep MPI_Barrier err
}

command_for_a_name_with_control_characters_is_text_and_works() {
    name=$(printf 'it\047s\033[2J\n\377é.json')
    launch 1 "$run" --report="$name" "$ranks" exit 2>err || true
    await has_merged
    rm "$name"
    grep 'run: ' err | status_is 1 env LC_ALL=C grep '[[:cntrl:]]'
    PATH=$top_builddir:$PATH bash -c "$(sed -n 's/^wtime: .* run: //p' err)"
    barriers_are 1 MPI_Finalize "$name"
}

handler_of_a_rank_calls_only_what_posix_allows() {
    build_tripwire libwtime.so libwtime-global.so
    status_is 143 env LD_PRELOAD=./tripwire.so "$run" --report=r.json --trace=t.json "$ranks" once
    barriers_are 1 SIGTERM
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
    launch 2 "$run" --report=r%r.json "$ranks" once && false
    await has_merged 2
    barriers_are 1 SIGTERM r0.json
    barriers_are 1 SIGTERM r1.json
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
    "$report" --report=r.json --report=r.txt --trace=t.json version1.records 2>err
    [ ! -s err ]
    barriers_are 3 SIGTERM
    holds r.json "len(j['per_rank']) == 3 and j['sites']"
    grep MPI_Recv r.txt
    [ "$(grep -c '"MPI_Barrier","ph":"X"' t.json)" -eq 3 ]
}

unwritable_report_is_printed_and_is_a_failure() {
    unpack_sample
    for name in r.txt r.html; do
        "$report" --report=nowhere/$name version1.records 2>err && false
        grep '^partial report' err
    done
}

mistaken_names_lose_nothing_and_get_a_hint() {
    unpack_sample
    echo 'int x;' >p.c
    status_is 2 "$report" --report=p.c version1.records
    "$run" --report=p.c true 2>&1 | grep 'source file'
    grep -x 'int x;' p.c
    "$run" --report=html true 2>&1 | grep -F .html
    "$run" --report=r.pdf true 2>&1 | grep -F .html
    touch r.html
    "$report" r.html 2>&1 | grep -F r.html.records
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
    grep 'Ranks 0, 2 of 3 left no sound record$' err
    grep 'has records of 2 runs' err
    holds r.json "j['ranks'] == 3 and j['partial'] and j['regions'][0]['count'] == 1"
    "$report" --run=19991231-235959-0 version1.records | grep "Rank 1 had been in MPI_Allreduce"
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
    under_mpi ctrl_c_leaves_one_report
    under_mpi sigterm_to_the_launcher_also_stops_a_program_that_defers_ctrl_c
    under_mpi signal_to_one_rank_leaves_one_report
    under_mpi abort_of_one_rank_leaves_one_report
    under_mpi exit_without_finalize_leaves_one_report
    under_mpi exit_of_one_rank_gives_the_job_its_status
    under_mpi rank_sleeps_in_finalize
    under_mpi library_may_finalize_in_its_destructor
    # The rest does not depend on the MPI.
    [ -z "${has_run:-}" ] || return 0
    has_run=1
    under_mpi program_sees_the_default_action_and_may_restore_it
    under_mpi rank_in_the_name_keeps_a_file_for_each
    under_mpi exit_flushes_first_and_waits_for_no_merge
    under_mpi one_run_gives_several_formats
    check_with bash "$mpi: command_for_a_name_with_control_characters_is_text_and_works" \
        in_new_folder command_for_a_name_with_control_characters_is_text_and_works
    try_with_tripwire handler_of_a_rank_calls_only_what_posix_allows
    under_mpi copies_can_be_read_meanwhile_and_go_at_a_good_end
    under_mpi files_land_where_asked_and_keep_those_of_the_same_run
    under_mpi report_is_not_written_into_the_programs_file
}

build_skew
each_mpi test_mpi
for test in records_of_version_1_are_still_read bad_records_are_named_and_the_rest_is_merged \
    unwritable_report_is_printed_and_is_a_failure mistaken_names_lose_nothing_and_get_a_hint; do
    if python3 -c 'import sys; sys.exit(sys.byteorder != "little")'; then
        try $test
    else
        skip $test "the sample is little-endian"
    fi
done
finish

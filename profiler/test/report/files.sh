#!/bin/sh
# What WTIME_REPORT, WTIME_TRACE and WTIME_TRACE_LIMIT write at exit, and where.
# shellcheck source=test/tap.sh
. "${top_srcdir:?}/test/tap.sh"
# shellcheck source=profiler/test/report/subject.sh
. "$top_srcdir/profiler/test/report/subject.sh"

nothing_is_written_unless_asked() {
    for off in '' ' ' 0 Off NO false; do
        WTIME_REPORT=$off WTIME_TRACE=$off "$subject" unwatched >>out 2>&1
    done
    [ ! -s out ]
    files_are out
}

words_name_no_files() {
    WTIME_REPORT=StdErr "$subject" 2>err
    grep main err
    WTIME_REPORT=1 WTIME_TRACE=yes "$subject" 2>err
    grep main err
    files_are err wtime-trace.json
}

report_has_open_regions_and_those_of_exit_handlers() {
    WTIME_REPORT=- "$subject" at_exit 2>err
    grep '  main (1 still open)$' err
    grep '    brief$' err
    grep '^timer overhead: [0-9]* ns a call' err
}

losses_are_shown() {
    WTIME_REPORT=- WTIME_TRACE=t WTIME_TRACE_LIMIT=100 "$subject" lose 2>err
    grep -x 'unbalanced begins and ends: 1' err
    grep -x 'calls not timed, nested too deep: 2' err
    grep -x 'calls not traced, the trace was full: 28' err
    grep 'lacks 28 calls; see WTIME_TRACE_LIMIT' err
    grep '"unbalanced":1,"too_deep":2,"no_room":0,"dropped":28' t
}

names_stay_text() {
    NAME=$(printf '"\\%%s%%n\n\t\033[2J\177\302\233 é€😀')
    export NAME
    # A stray byte, a cut character, an overlong form, a surrogate, and one past U+10FFFF.
    bad=$(printf '\377 \342\202 \300\257 \355\240\200 \364\220\200\200')
    WTIME_REPORT=r.JSON WTIME_TRACE=t "$subject" "$NAME" "$bad"
    names='[os.environb[b"NAME"].decode(), "? ?? ?? ??? ????".replace("?", "\ufffd")]'
    holds r.JSON "[c['name'] for c in j['regions'][0]['children']] == $names"
    holds t "[e['name'] for e in j['traceEvents'] if e['ph'] == 'X'][1:] == $names"
    WTIME_REPORT=r "$subject" "$NAME"
    grep -F '  "\\%s%n\n\t\u001b[2J\u007f\u009b é€😀' r
}

misleading_name_gets_a_message_and_its_file() {
    WTIME_REPORT=p.html WTIME_TRACE='"t-%A.json"' "$subject" 2>err
    grep 'WTIME_REPORT=p.html will be text: only --report gives a web page' err
    grep 'WTIME_TRACE=.*only %j, %h, %p and %r are replaced' err
    files_are err p.html t-%A.json
}

name_in_a_message_cannot_steer_the_terminal() {
    WTIME_REPORT=$(printf 'a\033[2J\nb/r') "$subject" 2>err
    grep -F 'a\u001b[2J\nb/r (WTIME_REPORT)' err
}

json_is_whole_at_any_depth() {
    WTIME_REPORT=r.json WTIME_TRACE=t "$subject" a b lose
    holds r.json 'str(j).count("deep") == 128 and len(j["regions"][0]["children"]) == 3'
    holds t 'sum("open" in e.get("args", "") for e in j["traceEvents"]) == 128'
}

numbers_ignore_the_locale() {
    LOCPATH=$scratch LC_ALL=comma WTIME_REPORT=r WTIME_TRACE=t "$subject" say >out
    grep 'output 0,5' out
    grep ' 0\.[0-9]\{9\} ' r
    grep '"ts":[0-9]*\.[0-9]\{3\},"dur":[0-9]*\.[0-9]\{3\}' t
    LOCPATH=$scratch LC_ALL=comma WTIME_TRACE=t WTIME_TRACE_LIMIT=1.5e3 "$subject" say repeat
    [ "$(calls_in t)" -eq 1500 ]
}

limit_is_read_as_people_write_it() {
    for limit in 1000 ' 1000 ' 1e3 1E3 1,000 +1000; do
        WTIME_TRACE=t WTIME_TRACE_LIMIT=$limit "$subject" repeat
        [ "$(calls_in t)" -eq 1000 ]
    done
    for limit in 1e99 Off; do
        WTIME_TRACE=t WTIME_TRACE_LIMIT=$limit "$subject" repeat 2>err
        [ "$(calls_in t)" -eq 5001 ]
        [ ! -s err ]
    done
}

bad_limit_is_named_and_loses_nothing() {
    for limit in 0 -5 ten 10M 1,5 1.000 0x10 1e nan; do
        WTIME_TRACE=t WTIME_TRACE_LIMIT=$limit "$subject" repeat 2>err
        [ "$(grep -cF "WTIME_TRACE_LIMIT=$limit is not" err)" -eq 1 ]
        [ "$(calls_in t)" -eq 5001 ]
    done
}

placeholders_name_the_rank_and_mpi_outranks_slurm() {
    export WTIME_REPORT='r%r-%%r-%s%'
    "$subject"
    SLURM_PROCID=1 "$subject"
    SLURM_PROCID=9 PMI_RANK=2 "$subject"
    SLURM_PROCID=9 OMPI_COMM_WORLD_RANK=3 "$subject"
    files_are r0-%r-%s% r1-%r-%s% r2-%r-%s% r3-%r-%s%
}

ranks_and_documents_never_share_a_file() {
    WTIME_REPORT=r.json "$subject"
    PMI_RANK=1 WTIME_REPORT=r.json WTIME_TRACE=r.json "$subject"
    files_are r.1.json r.1.trace.json r.json
    PMI_RANK=2 WTIME_REPORT=p%p "$subject"
    grep main p*.2
}

one_file_for_report_and_trace_is_an_error_that_loses_neither() {
    ln -s r.json link.json
    for trace in ./r.json link.json; do
        WTIME_REPORT=r.json WTIME_TRACE=$trace "$subject" 2>err
        grep 'error: WTIME_REPORT and WTIME_TRACE name the same file' err
        grep '"regions"' r.json
        grep traceEvents "${trace%.json}.trace.json"
    done
}

# All begin before any ends, and no variable tells them apart. The second round finds an old file.
processes_of_an_unknown_launcher_keep_their_files() {
    for round in 1 2; do
        rm -f r.*.txt began-* go
        for name in a b c d; do
            WTIME_REPORT=r.txt "$subject" "$name$round" touch=began-$name await=go 2>>err &
        done
        for name in a b c d; do await test -e began-$name; done
        touch go
        wait
        [ "$(cat r*.txt | grep -c " [a-d]$round$")" -eq 4 ]
        grep " [a-d]$round$" r.txt
    done
    [ "$(grep -c 'was written by someone else' err)" -eq 6 ]
}

program_may_write_the_same_file_itself() {
    WTIME_REPORT=r "$subject" write=./r later
    grep later r
    files_are r
}

# The pipe to cat stays open until the child has ended too.
child_writes_its_own_calls_to_its_own_files() {
    WTIME_REPORT=r.txt WTIME_TRACE=t-%p "$subject" before fork after | cat
    grep after r.txt
    status_is 1 grep child r.txt
    grep '    child$' r.[0-9]*.txt
    status_is 1 grep before r.[0-9]*.txt
    [ "$(calls_in "t-$(echo r.[0-9]*.txt | tr -cd 0-9)")" -eq 2 ]
    [ "$(cat t-* | grep -c before)" -eq 1 ]
}

so_does_a_child_forked_before_the_first_region() {
    FORK_FIRST=1 WTIME_REPORT=r "$subject" | cat
    grep main r
    grep child r.[0-9]*
}

relative_name_survives_chdir() {
    mkdir elsewhere
    WTIME_REPORT=r "$subject" chdir
    files_are elsewhere r
}

standard_output_is_joined_not_replaced() {
    echo earlier >out
    WTIME_REPORT=/dev/stdout "$subject" say >>out
    [ "$(head -n 2 out | tr '\n' ' ')" = 'earlier output 0.5 ' ]
    grep main out
    WTIME_REPORT=/dev/stdout "$subject" | grep main
    WTIME_REPORT=/dev/fd/3 "$subject" third 3>>out
    [ "$(grep -c -e earlier -e third out)" -eq 2 ]
}

fifo_is_written_if_read_and_never_waited_for() {
    mkfifo fifo
    WTIME_REPORT=fifo "$subject" 2>err
    grep 'cannot write' err
    exec 3<>fifo
    WTIME_REPORT=fifo "$subject"
    [ -p fifo ]
    head -n 2 <&3 | grep main
}

links_and_permissions_survive() {
    mkdir a b
    ln -s ../b/r a/link
    WTIME_REPORT=a/link "$subject" first
    chmod 600 b/r
    WTIME_REPORT=a/link "$subject" second
    [ -L a/link ]
    grep second "$(find b/r -perm 600)"
    files_are a a/link b b/r
}

unwritable_file_is_named_at_once_and_the_report_goes_to_stderr() {
    ln -s loop loop
    for path in missing/r . loop; do
        WTIME_REPORT=$path WTIME_TRACE=t "$subject" complain 2>err
        head -n 1 err | grep "cannot write .*$path (WTIME_REPORT): ."
        sed -n 2p err | grep -x complaint
        grep ' main (1 still open)$' err
        rm t
    done
    files_are err loop
}

failed_write_leaves_the_old_file_whole() {
    echo old >t
    (ulimit -f 16 && set +x && WTIME_TRACE=t "$subject" repeat 2>err)
    grep 'cannot write .*too large' err
    [ "$(cat t)" = old ]
    files_are err t
}

descriptor_that_has_become_the_programs_is_left_alone() {
    WTIME_REPORT=stderr "$subject" reuse_stderr=data 2>err
    grep main err
    WTIME_REPORT=stderr WTIME_TRACE=missing/t "$subject" close_all reuse_stderr=more
    grep main wtime-report.txt
    [ ! -s data ] && [ ! -s more ]
}

placeholders_name_the_job_and_the_host() {
    mkdir 'a%h'
    (cd 'a%h' && SLURM_JOB_ID=77 WTIME_REPORT=r-%j-%h "$subject")
    grep main "a%h/r-77-$(uname -n)"
}

tasks_of_an_array_keep_their_files_even_one_after_another() {
    for task in 1 2 3; do
        SLURM_ARRAY_TASK_ID=$task SLURM_JOB_ID=7$task WTIME_REPORT=r.json "$subject" 2>>err
    done
    files_are err r.72.json r.73.json r.json
    [ "$(grep -c 'was written by someone else' err)" -eq 2 ]
}

closed_pipe_does_not_kill_the_program() {
    WTIME_REPORT=- "$subject" break_stderr
}

# copy_as_setgid PROGRAM: a copy in this folder, which runs in another group than ours.
copy_as_setgid() {
    cp "$1" privileged && chgrp "$(($(id -g) + 1))" privileged && chmod 2710 privileged
}

# The program makes its real and effective IDs equal, so that comparing them would not tell.
privileged_program_ignores_the_variables() {
    copy_as_setgid "$subject"
    SETGID_FIRST=1 WTIME_REPORT=r WTIME_TRACE=t ./privileged 2>err
    grep 'WTIME_REPORT is ignored' err
    files_are err privileged
}

full_memory_still_yields_report_and_trace() {
    WTIME_REPORT=r WTIME_TRACE=t "$subject" repeat use_up_memory
    grep '^ *5000 .* repeat$' r
    [ "$(calls_in t)" -eq 5001 ]
}

paths_past_the_limit_are_counted() {
    "$subject" many_paths
}

memory_does_not_grow_with_calls_or_ended_threads() {
    "$subject" many_threads
}

try nothing_is_written_unless_asked
try words_name_no_files
try report_has_open_regions_and_those_of_exit_handlers
try losses_are_shown
try misleading_name_gets_a_message_and_its_file
try name_in_a_message_cannot_steer_the_terminal
for test in names_stay_text json_is_whole_at_any_depth; do
    check_with python3 "$test" in_new_folder "$test"
done
# localedef grumbles about the categories that are left out.
printf 'LC_NUMERIC\ndecimal_point ","\nthousands_sep "."\ngrouping 3\nEND LC_NUMERIC\n' >numeric
localedef -c -i ./numeric "$scratch/comma" >/dev/null 2>&1
if LOCPATH=$scratch LC_ALL=comma "$subject" say 2>/dev/null | grep -q 0,5; then
    try numbers_ignore_the_locale
else
    skip numbers_ignore_the_locale "localedef could not make a locale with a decimal comma"
fi
try limit_is_read_as_people_write_it
try bad_limit_is_named_and_loses_nothing
try placeholders_name_the_rank_and_mpi_outranks_slurm
try ranks_and_documents_never_share_a_file
try one_file_for_report_and_trace_is_an_error_that_loses_neither
try processes_of_an_unknown_launcher_keep_their_files
try program_may_write_the_same_file_itself
try child_writes_its_own_calls_to_its_own_files
try so_does_a_child_forked_before_the_first_region
try relative_name_survives_chdir
try standard_output_is_joined_not_replaced
try fifo_is_written_if_read_and_never_waited_for
try links_and_permissions_survive
try unwritable_file_is_named_at_once_and_the_report_goes_to_stderr
try failed_write_leaves_the_old_file_whole
try descriptor_that_has_become_the_programs_is_left_alone
try placeholders_name_the_job_and_the_host
try tasks_of_an_array_keep_their_files_even_one_after_another
try closed_pipe_does_not_kill_the_program
if copy_as_setgid "$(command -v id)" 2>/dev/null &&
    [ "$(./privileged -g 2>/dev/null)" = "$(($(id -g) + 1))" ]; then
    case $CFLAGS in
    *-fsanitize=*) skip privileged_program_ignores_the_variables "a sanitizer cannot run so" ;;
    *) try privileged_program_ignores_the_variables ;;
    esac
else
    skip privileged_program_ignores_the_variables "cannot make a set-group-ID program here"
fi
try paths_past_the_limit_are_counted
for test in memory_does_not_grow_with_calls_or_ended_threads full_memory_still_yields_report_and_trace; do
    case $CFLAGS in
    *-fsanitize=*) skip $test "a sanitizer has an allocator of its own" ;;
    *) try $test ;;
    esac
done
finish

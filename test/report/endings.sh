#!/bin/sh
# A process leaves its report and trace however it ends, and ends as it would have without them.
# shellcheck source=test/tap.sh
. "${top_srcdir:?}/test/tap.sh"
# shellcheck source=test/report/subject.sh
. "$top_srcdir/test/report/subject.sh"

# shellcheck disable=SC3045 # every shell has it, and SIGXCPU would leave a core
ulimit -c 0

# dies_of SIGNAL COMMAND...
dies_of() {
    signal=$1 status=0
    shift
    "$@" || status=$?
    [ "$status" -gt 128 ]
    [ "$(kill -l "$status")" = "$signal" ]
}

fatal_signal_leaves_both_marked_as_partial() {
    for signal in TERM INT XCPU; do
        dies_of $signal env WTIME_REPORT=r.json WTIME_TRACE=t "$subject" repeat raise=$signal after
        grep -F "{\"partial\":true,\"partial_reason\":\"the process got SIG$signal\"," r.json
        status_is 1 grep after r.json
        [ "$(calls_in t)" -eq 5001 ]
        grep "partial: the process got SIG$signal\",\"ph\":\"i\"" t
        files_are r.json t
    done
}

ordinary_exit_is_not_partial() {
    HANDLE_FIRST=1 WTIME_REPORT=r WTIME_TRACE=t "$subject"
    status_is 1 grep partial r t
}

# With one arena, the interrupted malloc holds the lock that the writing needs.
signal_may_strike_anywhere() {
    for activity in regions walks malloc stdio; do
        for _ in 1 2 3; do
            dies_of TERM env MALLOC_ARENA_MAX=1 WTIME_REPORT=r "$subject" terminate_during=$activity
            grep -x 'partial report: the process got SIGTERM' r
            rm r
        done
    done
}

# The exit handler has a region that needs memory, though the interrupted malloc may hold its lock.
exit_in_a_handler_is_partial() {
    for activity in $activities_for_exit; do
        for _ in 1 2 3 4 5; do
            status_is 14 env WTIME_REPORT=r WTIME_TRACE=t WTIME_TRACE_LIMIT=1000 \
                timeout -s KILL 60 "$subject" at_exit "exit_during=$activity"
            grep -x 'partial report: the program exited in a signal handler' r
            grep brief r
            rm r
        done
    done
}

abort_in_a_handler_leaves_the_report() {
    for activity in $activities_for_exit; do
        for _ in 1 2 3 4 5; do
            status_is 14 env WTIME_REPORT=r timeout -s KILL 60 "$subject" "abort_during=$activity"
            grep -x 'partial report: aborted' r
            rm r
        done
    done
}

# It has no writing thread, and must not write inside the interrupted malloc.
child_without_a_region_exits_in_a_handler() {
    WTIME_REPORT=r timeout -s KILL 60 "$subject" in_child exit_during=malloc 2>err
    grep 'no final report' err
    files_are err r
}

# The lock on the list of streams, which the writing needs, is never released.
signal_kills_a_program_that_waits_on_a_full_pipe() {
    dies_of TERM env WTIME_REPORT=r timeout -s KILL 30 "$subject" fill_stdout \
        terminate_during=printing
}

second_handled_signal_writes_the_trace_again() {
    status_is 3 env HANDLE_FIRST=1 QUIT_IN_HANDLER=2 WTIME_TRACE=t \
        "$subject" raise=TERM between raise=TERM
    grep between t
}

ignored_signal_stays_ignored() {
    trap '' TERM
    WTIME_REPORT=- "$subject" raise=TERM after 2>err
    grep after err
    status_is 1 grep partial err
}

earlier_handler_runs_after_the_write() {
    export HANDLE_FIRST=1 WTIME_REPORT=r
    status_is 3 env QUIT_IN_HANDLER=1 "$subject" raise=TERM
    grep partial r
    "$subject" raise=TERM raise=TERM after >out
    [ "$(grep -c handled out)" -eq 2 ]
    grep after r
    status_is 1 grep partial r
}

later_handler_that_passes_the_signal_on_is_not_killed() {
    WTIME_REPORT=r "$subject" handle raise=TERM after | grep handled
    grep after r
}

sigkill_leaves_the_last_copy_of_the_report() {
    export WTIME_REPORT=r WTIME_TRACE=t WTIME_REPORT_INTERVAL=10ms
    "$subject" await=r later await=never &
    await grep -q later r
    kill -KILL $!
    dies_of KILL wait $!
    grep -x 'partial report: a copy made while the program ran' r
    [ ! -e t ]
}

kill_in_mid_write_leaves_the_old_file_and_nothing_hidden() {
    echo old >r.5
    dies_of KILL env KILL_IN_WRITE=1 "$subject" add=r
    [ "$(cat r.5)" = old ]
    rm -f wtime-*.part
    files_are r.5
}

bad_interval_is_named_once_for_the_job() {
    export WTIME_REPORT=r WTIME_REPORT_INTERVAL=soon
    for rank in 0 1 2; do PMI_RANK=$rank "$subject" 2>>err; done
    [ "$(grep -c 'WTIME_REPORT_INTERVAL=soon is not' err)" -eq 1 ]
}

forked_child_leaves_its_report_on_a_signal() {
    WTIME_REPORT=r "$subject" in_child own raise=TERM
    grep partial r.[0-9]*
    grep own r.[0-9]*
    status_is 1 grep -e partial -e own r
}

signal_to_a_child_of_vfork_leaves_the_parent_alone() {
    WTIME_REPORT=r "$subject" vfork after
    grep after r
    status_is 1 grep partial r
}

# A child's first region starts the writing thread, under a lock.
cancelled_thread_keeps_no_lock() {
    WTIME_REPORT=r timeout -s KILL 30 "$subject" in_child cancel after
    grep brief r.[0-9]*
    grep after r.[0-9]*
}

process_ends_with_the_programs_last_thread() {
    WTIME_REPORT=r timeout 60 "$subject" pthread_exit
    grep 'main$' r
    status_is 1 grep partial r
}

added_document_has_the_true_rank_and_every_ending() {
    PMI_RANK=9 WTIME_REPORT=own "$subject" add=r.json
    grep -x 'json unfinished' r.5.json
    "$subject" add=r abort=aborted
    grep -x 'text aborted' r.5
    dies_of TERM "$subject" add=r raise=TERM
    grep -x 'text the process got SIGTERM' r.5
    "$subject" add=parent in_child own
    files_are own.5 parent.5 r.5 r.5.json
}

added_document_keeps_a_name_that_a_variable_has_too() {
    WTIME_REPORT=r "$subject" add=r
    grep -x 'text unfinished' r.5
    grep main r.regions.5
}

withdrawn_document_takes_its_copy_along_but_no_other_file() {
    export WTIME_REPORT_INTERVAL=10ms
    "$subject" add=r await=r.5 withdraw
    [ ! -e r.5 ]
    WTIME_REPORT_INTERVAL=off "$subject" add=r touch=r.5 withdraw
    files_are r.5
}

# Only glibc's malloc gives the writing thread an arena of its own.
activities_for_exit='regions walks'
case $CFLAGS in
*-fsanitize=*) ;;
*) ! getconf GNU_LIBC_VERSION >/dev/null 2>&1 || activities_for_exit='regions walks malloc' ;;
esac

try fatal_signal_leaves_both_marked_as_partial
try ordinary_exit_is_not_partial
try signal_may_strike_anywhere
try exit_in_a_handler_is_partial
try abort_in_a_handler_leaves_the_report
case $activities_for_exit in
*malloc) try child_without_a_region_exits_in_a_handler ;;
*) skip child_without_a_region_exits_in_a_handler "it needs glibc's malloc" ;;
esac
try signal_kills_a_program_that_waits_on_a_full_pipe
try second_handled_signal_writes_the_trace_again
try ignored_signal_stays_ignored
try earlier_handler_runs_after_the_write
try later_handler_that_passes_the_signal_on_is_not_killed
try sigkill_leaves_the_last_copy_of_the_report
try kill_in_mid_write_leaves_the_old_file_and_nothing_hidden
try bad_interval_is_named_once_for_the_job
try forked_child_leaves_its_report_on_a_signal
try signal_to_a_child_of_vfork_leaves_the_parent_alone
try cancelled_thread_keeps_no_lock
try process_ends_with_the_programs_last_thread
try added_document_has_the_true_rank_and_every_ending
try added_document_keeps_a_name_that_a_variable_has_too
try withdrawn_document_takes_its_copy_along_but_no_other_file
finish

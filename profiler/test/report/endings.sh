#!/bin/sh
# A process leaves its report and trace however it ends, and ends as it would have without them.
# shellcheck source=test/tap.sh
. "${top_srcdir:?}/test/tap.sh"
# shellcheck source=profiler/test/report/subject.sh
. "$top_srcdir/profiler/test/report/subject.sh"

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
    for signal in TERM INT HUP XCPU USR1 USR2 ALRM; do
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

# With one arena, the interrupted malloc holds the lock of all threads.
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
# A sanitizer's leak check would wait for that lock.
exit_in_a_handler_leaves_both() {
    export ASAN_OPTIONS=detect_leaks=0
    for activity in regions walks malloc; do
        for _ in 1 2 3 4 5; do
            status_is 14 env MALLOC_ARENA_MAX=1 WTIME_REPORT=r WTIME_TRACE=t WTIME_TRACE_LIMIT=1000 \
                timeout -s KILL 60 "$subject" at_exit "exit_during=$activity"
            grep brief r
            grep traceEvents t
            rm r t
        done
    done
}

abort_in_a_handler_leaves_the_report() {
    for activity in regions walks malloc; do
        for _ in 1 2 3 4 5; do
            status_is 14 env WTIME_REPORT=r timeout -s KILL 60 "$subject" "abort_during=$activity"
            grep -x 'partial report: aborted' r
            rm r
        done
    done
}

# The fork holds our lock while it waits for that of malloc, which the signal may have interrupted.
signal_kills_a_program_that_forks_meanwhile() {
    dies_of TERM env MALLOC_ARENA_MAX=1 WTIME_REPORT=r timeout -s KILL 60 "$subject" forking \
        terminate_during=malloc
}

signal_kills_a_program_that_waits_on_a_full_pipe() {
    dies_of TERM env WTIME_REPORT=r timeout -s KILL 30 "$subject" fill_stdout \
        terminate_during=printing
}

# A child names its files in the handler. Here one of them cannot be written.
handler_calls_only_what_posix_allows() {
    build_tripwire libwtime.so
    LD_PRELOAD=./tripwire.so WTIME_REPORT=r-%j-%h WTIME_TRACE=missing/t "$subject" in_child \
        "$(printf 'a\033')" raise=TERM 2>err
    status_is 1 grep 'a handler called' err
    grep -F 'a\u001b' r-*
    dies_of TERM env LD_PRELOAD=./tripwire.so WTIME_REPORT=r WTIME_TRACE=t "$subject" \
        write=r break_stderr raise=TERM
    dies_of TERM env LD_PRELOAD=./tripwire.so WTIME_REPORT=- "$subject" break_stderr raise=TERM
}

no_thread_is_started() {
    WTIME_REPORT=r WTIME_TRACE=t "$subject" one_thread
}

ignored_signal_stays_ignored() {
    trap '' TERM
    WTIME_REPORT=- "$subject" raise=TERM after 2>err
    grep after err
    status_is 1 grep partial err
}

programs_own_handler_is_left_alone() {
    export HANDLE_FIRST=1 WTIME_REPORT=r
    status_is 3 env QUIT_IN_HANDLER=1 "$subject" raise=TERM
    [ ! -e r ]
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

short_run_makes_no_copy_and_a_longer_one_does() {
    dies_of KILL env WTIME_REPORT=r "$subject" repeat raise=KILL
    [ ! -e r ]
    dies_of KILL env WTIME_REPORT=r "$subject" await=r raise=KILL
    awk '/ main / { exit !($2 >= 0.9) }' r
    files_are r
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

try fatal_signal_leaves_both_marked_as_partial
try ordinary_exit_is_not_partial
try signal_may_strike_anywhere
try exit_in_a_handler_leaves_both
try abort_in_a_handler_leaves_the_report
try signal_kills_a_program_that_forks_meanwhile
try signal_kills_a_program_that_waits_on_a_full_pipe
try_with_tripwire handler_calls_only_what_posix_allows
try no_thread_is_started
try ignored_signal_stays_ignored
try programs_own_handler_is_left_alone
try later_handler_that_passes_the_signal_on_is_not_killed
try sigkill_leaves_the_last_copy_of_the_report
try short_run_makes_no_copy_and_a_longer_one_does
try bad_interval_is_named_once_for_the_job
try forked_child_leaves_its_report_on_a_signal
try signal_to_a_child_of_vfork_leaves_the_parent_alone
try cancelled_thread_keeps_no_lock
try process_ends_with_the_programs_last_thread
finish

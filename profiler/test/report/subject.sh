# shellcheck shell=sh disable=SC2034,SC2154 # it shares variables with tap.sh and with the tests
# Sourced after tap.sh by the tests that run subject.c.
unset WTIME_REPORT WTIME_TRACE WTIME_TRACE_LIMIT WTIME_REPORT_INTERVAL
unset OMPI_COMM_WORLD_RANK PMI_RANK PMI_ID PMIX_RANK SLURM_PROCID SLURM_ARRAY_TASK_ID
subject=$top_builddir/profiler/test/report/subject

in_new_folder() {
    mkdir "$cases"
    cd "$cases" || exit
    "$@"
}

try() {
    check "$1" in_new_folder "$1"
}

# holds FILE EXPRESSION: the file is strict UTF-8 JSON, and the Python expression is true of it, j.
holds() {
    python3 -c 'import json, os, sys
j = json.load(open(sys.argv[1], encoding="utf-8"))
sys.exit(not eval("(" + sys.argv[2] + ")"))' "$@"
}

files_are() {
    [ "$(find . ! -name . | LC_ALL=C sort | sed 's|^\./||' | tr '\n' ' ')" = "$* " ]
}

calls_in() {
    grep -c '"ph":"X"' "$1"
}

# await COMMAND...: waits until it succeeds, for up to a minute.
await() {
    for _ in $(seq 3000); do
        if "$@"; then return; fi
        sleep 0.02
    done
    false
}

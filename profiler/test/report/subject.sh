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

# build_tripwire LIBRARY...: makes tripwire.so, which ends the process with status 98 if, after a
# raise(), one of these calls a function of libc that signal_safe.txt lacks.
build_tripwire() {
    for library; do
        readelf -W --dyn-syms --relocs "$top_builddir/.libs/$library" | sed "s/^/$library /"
    done | awk 'NR == FNR { for (i = 1; i <= NF && !/^#/; i++) allowed[$i]; next }
        $4 ~ /GLOB_DAT|JU?MP_SLOT/ { offsets[$1, $6] = $2 }
        $5 == "FUNC" && $9 ~ /@GLIBC/ && offsets[$1, $9] {
            name = $9
            gsub(/^__|(64|_chk)?@.*/, "", name)
            if (!(name in allowed)) wires = wires " WIRE(" FNR ", \"" $1 "\", 0x" offsets[$1, $9] ", " name ")"
        }
        END { print "#define WIRES" wires }' "$top_srcdir/profiler/test/report/signal_safe.txt" - >wires.h
    grep ', malloc)' wires.h
    $CC -shared -fPIC -pthread -imacros wires.h -o tripwire.so "$top_srcdir/profiler/test/report/tripwire.c"
}

try_with_tripwire() {
    if [ -e "$top_builddir/.libs/libwtime.so" ] && have readelf && [ "${CFLAGS#*-fsanitize}" = "$CFLAGS" ] &&
        getconf GNU_LIBC_VERSION >/dev/null 2>&1; then
        try "$1"
    else
        skip "$1" "it needs glibc, readelf, and a shared libwtime that is not sanitized"
    fi
}

# await COMMAND...: waits until it succeeds, for up to a minute.
await() {
    for _ in $(seq 3000); do
        if "$@"; then return; fi
        sleep 0.02
    done
    false
}

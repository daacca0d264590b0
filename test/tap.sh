# shellcheck shell=sh
# Sourced by the shell tests. They start in an empty folder that is removed at exit, and end
# with `finish`.
: "${top_srcdir:?run this through make check}" "${top_builddir:?}"
cases=0
scratch=$(mktemp -d) || exit
trap 'rm -rf "$scratch"' EXIT
trap 'exit 1' HUP INT TERM
cd "$scratch" || exit

# check NAME COMMAND...: passes if COMMAND succeeds. It runs in a subshell that stops at the first
# failing command, and its output is shown only on failure.
check() {
    cases=$((cases + 1))
    case_name=$1
    shift
    rm -f "$scratch/.busy"
    (
        set -ex
        "$@"
    ) >"$scratch/.case" 2>&1 </dev/null
    case_status=$?
    if [ "$case_status" -eq 0 ] && [ -e "$scratch/.busy" ]; then
        echo "ok $cases - $case_name # SKIP other processes left it no two CPUs"
    elif [ "$case_status" -eq 0 ]; then
        echo "ok $cases - $case_name"
    else
        echo "not ok $cases - $case_name"
        sed 's/^/# /' "$scratch/.case"
    fi
}

# True if two spinning processes of the lowest priority get 85% of a CPU each. Unlike the kernel's
# idle time, that allows for a CPU mask or a quota.
two_cpus_are_free() {
    (
        for _ in 1 2; do
            timeout 0.2 nice -n 19 sh -c 'while :; do :; done' &
        done
        wait
        times
    ) | awk -F '[ms ]+' 'NR == 2 { used = $2 + $4 } END { exit used < 0.85 * 2 * 0.2 }'
}

# wait_for_two_cpus SECONDS: fails if they are not free by then.
wait_for_two_cpus() {
    for _ in $(seq $((5 * $1))); do
        ! two_cpus_are_free || return 0
    done
    return 1
}

# unless_busy COMMAND...: the whole of a case that holds only if two processes get a CPU each. Its
# script belongs in alone_tests. Whether to skip is decided before COMMAND runs, and with CI=true it
# always runs. It has three tries, since even an idle machine has its interruptions. Such a spell
# may last, so each further try waits for its end.
unless_busy() {
    if ! wait_for_two_cpus 2 && [ "${CI-}" != true ]; then
        : >"$scratch/.busy"
        return
    fi
    for _ in 1 2 3; do
        set +e
        (
            set -e
            "$@"
        )
        try_status=$?
        set -e
        [ $try_status -ne 0 ] || return 0
        wait_for_two_cpus 20 || echo "Other processes leave this case no two CPUs."
    done
    return 1
}

CLOCKSOURCES=/sys/devices/system/clocksource/clocksource0

# True if the CPU and the kernel both vouch for the TSC.
has_sound_tsc() {
    grep -qw nonstop_tsc /proc/cpuinfo &&
        grep -qE '(^| )tsc( |$)' $CLOCKSOURCES/available_clocksource &&
        ! grep -qE 'hpet|acpi_pm|jiffies' $CLOCKSOURCES/current_clocksource
}

# skip NAME REASON
skip() {
    cases=$((cases + 1))
    echo "ok $cases - $1 # SKIP $2"
}

# skip_all REASON: ends the test before its first case.
skip_all() {
    echo "1..0 # SKIP $1"
    exit 0
}

skip_if_sanitized() {
    case $CFLAGS in *-fsanitize=*) skip_all "$1" ;; esac
}

# copy_dist FOLDER: the source as `make dist` has it. A tree that was configured in place cannot
# be configured again from outside.
copy_dist() {
    make -C "$top_builddir" distdir distdir="$scratch/$1"
}

have() {
    command -v "$1" >/dev/null 2>&1
}

# check_with TOOL NAME COMMAND...: check, or skip if TOOL is not installed.
check_with() {
    if have "$1"; then
        shift
        check "$@"
    else
        skip "$2" "$1 is not installed"
    fi
}

# check_profiler NAME COMMAND...: check, or skip in a build with --disable-profiler.
check_profiler() {
    check_profiler_with sh "$@"
}

# check_profiler_with TOOL NAME COMMAND...: likewise for check_with.
check_profiler_with() {
    if [ "${PROFILER-}" = no ]; then
        skip "$2" "the profiler was not built"
    else
        check_with "$@"
    fi
}

# status_is N COMMAND...: also the way to assert a failure, since `set -e` ignores `! COMMAND`.
status_is() {
    wanted=$1
    shift
    got=0
    "$@" || got=$?
    [ "$got" -eq "$wanted" ]
}

finish() {
    echo "1..$cases"
}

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

# Prints two counts of the kernel's ticks: all that have passed on one CPU, and those of all CPUs
# that were idle or went to the calling shell's children. proc(5) has the fields.
cpu_ticks() {
    read -r own </proc/self/stat
    awk -v own="${own##*) }" '
        BEGIN { split(own, field); children = field[14] + field[15] }
        $1 == "cpu" { for (i = 2; i <= 9; i++) all += $i; idle = $5 + $6 }
        /^cpu[0-9]/ { cpus++ }
        END { printf "%.0f %.0f\n", all / cpus, idle + children }' /proc/stat
}

# unless_busy COMMAND...: within a case, for what holds only if two processes get a CPU each.
# COMMAND has three tries, since even an idle machine has its interruptions. If all fail, so does the
# case, unless the kernel says that less than 1.8 CPUs were free each time: then it is a skip. What
# the product says about the load is never asked.
unless_busy() {
    had_cpus=no
    for _ in 1 2 3; do
        cpu_ticks >"$scratch/.ticks"
        set +e
        (
            set -e
            "$@"
        )
        try_status=$?
        set -e
        [ $try_status -ne 0 ] || return 0
        cpu_ticks >>"$scratch/.ticks"
        if [ "$(nproc)" -ge 2 ] && awk '{ all = $1 - all; free = $2 - free }
            END { exit free < 1.8 * all }' "$scratch/.ticks"; then
            had_cpus=yes
        fi
    done
    [ $had_cpus = no ] || return 1
    : >"$scratch/.busy"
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

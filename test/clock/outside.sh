#!/bin/sh
# The installed library, from outside: each timer kind of this host meets each fault that can
# touch it.
# shellcheck source=test/tap.sh
. "${top_srcdir:?}/test/tap.sh"
here=$top_srcdir/test/clock

[ "$(uname -s)" = Linux ] || skip_all "the faults are injected by means that only Linux has"
skip_if_sanitized "it builds libraries of its own, which are not sanitized"

install_kind() {
    mkdir "build-$kind"
    cd "build-$kind"
    ../source/configure --cache-file=../cache --prefix="$prefix" --with-timer="$kind" \
        --without-mpi --disable-fortran --disable-profiler CXX=no \
        --disable-dependency-tracking CFLAGS=-O1
    make install
}

# build OUTPUT SOURCE [FLAG...]
build() {
    output=$1 source=$2
    shift 2
    $CC -I"$prefix/include" -I"$top_srcdir/test" -o "$output" "$here/$source" -L"$prefix/lib" \
        -Wl,-rpath,"$prefix/lib" "$@"
}

# check_unless_forbidden NAME REASON PROGRAM...: the program exits 77 if the machine forbids it.
check_unless_forbidden() {
    name=$1 reason=$2
    shift 2
    if status_is 77 "$@" >/dev/null 2>&1; then skip "$name" "$reason"; else check "$name" "$@"; fi
}

bad_clock() {
    env LD_PRELOAD="$scratch/bad_clocks.so" "$@"
}

wall_clock_set_back() {
    for calls in 0 1 2; do
        bad_clock BAD_CLOCK=wall BAD_CLOCK_AT=$calls ./user interval
    done
}

check_finds() {
    failure=$1
    shift
    status_is 1 bad_clock "$@" "$prefix/bin/wtime-info" --check >out
    grep "^$failure  *FAILED" out
}

uptime_past_2_to_31_seconds() {
    [ "$(unshare -r --time --monotonic 3000000000 --fork ./user)" -ge 3000000000 ]
    unshare -r --time --monotonic 3000000000 --fork ./user interval
}

links_every_way() {
    build linking linking.c -DLINKED -lwtime
    ./linking | grep linked
    build linking linking.c -DLINKED -static -lwtime
    ./linking | grep linked
    build linking linking.c -ldl
    ./linking "$prefix/lib/libwtime.so" | grep reopened
}

# Prints the names on standard input that may allocate, lock, print or exit. Whole names are
# compared; the C library may put __ before one, and 64 or _chk after it.
unknown_calls() {
    harmless='errno_location|clock_gettime|clock_getres|gettimeofday|time|times|sysconf|syscall'
    harmless="$harmless|getenv|getauxval|strlen|strspn|strcspn|memcmp|bcmp|memcpy|memset"
    grep -vxE "wtimep?_.*|(__)?($harmless)(64|_time64|_chk)?" |
        grep -vxE '_GLOBAL_OFFSET_TABLE_|\.TOC\.|__stack_chk_.*|__aarch64_.*|__u?(div|mod|divmod)di[34]'
}

harmful_calls_are_told_from_harmless() {
    printf '%s\n' strdup pthread_mutex_timedlock posix_memalign localtime strerror >harmful
    printf '%s\n' strlen __clock_gettime64 | cat - harmful | unknown_calls | cmp - harmful
}

needs_only_harmless_calls() {
    find "build-$kind/src/clock" -name '*.o' -exec nm -u {} + | awk '$1 == "U" { print $2 }' >needs
    grep -x 'time\|__time64' needs
    status_is 1 unknown_calls <needs
}

# with_clocksources CURRENT LIST PATTERN: what wtime-info says when the kernel has these.
with_clocksources() {
    mkdir -p sources
    echo "$1" >sources/current_clocksource
    echo "$2 " >sources/available_clocksource
    # shellcheck disable=SC2016 # the inner shell expands it
    unshare -rm sh -c 'mount --bind sources /sys/devices/system/clocksource/clocksource0 && "$0"' \
        "$prefix/bin/wtime-info" | grep "$3"
}

kernel_disowns_the_tsc() {
    with_clocksources kvm-clock 'kvm-clock tsc-early hpet' 'does not list the counter'
    with_clocksources hpet hpet '^source  *CLOCK_MONOTONIC'
    for timer in hpet acpi_pm jiffies refined-jiffies; do
        with_clocksources $timer "$timer tsc" 'moved from the counter to a slower timer'
    done
    for sound in tsc kvm-clock xen hyperv_clocksource_tsc_page; do
        with_clocksources $sound "$sound tsc hpet acpi_pm" '^source  *tsc'
    done
}

slow_raw_clock_is_passed_over() {
    bad_clock BAD_CLOCK=slow "$prefix/bin/wtime-info" >out
    grep -x 'reference clock  *CLOCK_MONOTONIC' out
    grep 'CLOCK_MONOTONIC_RAW is not used' out
    bad_clock "$prefix/bin/wtime-info" | grep -x 'reference clock  *CLOCK_MONOTONIC_RAW'
}

fast_raw_clock_is_passed_over() {
    for timer in auto os; do
        bad_clock BAD_CLOCK=fast WTIME_TIMER=$timer "$prefix/bin/wtime-info" |
            grep -x 'reference clock  *CLOCK_MONOTONIC'
    done
}

test_tsc() {
    if ! has_sound_tsc; then
        skip "$kind: a faulty counter" "this machine has no sound TSC"
        return
    fi
    check "$kind: the trapping program builds" build trapped trapped.c -lwtime
    check_unless_forbidden "$kind: reset, jump, 1.5x and CPUs that differ" \
        "this machine cannot trap rdtsc" ./trapped
    if unshare -rm true 2>/dev/null; then
        check "$kind: a TSC that the kernel disowned is not used" kernel_disowns_the_tsc
    else
        skip "$kind: a TSC that the kernel disowned" "mount namespaces are forbidden"
    fi
}

test_kind() {
    prefix=$scratch/$kind
    check "$kind: installs" install_kind
    check "$kind: a user's program builds" build user user.c -lwtime
    check "$kind: a wall clock set back an hour leaves an interval right" wall_clock_set_back
    check "$kind: the sandboxed program builds" build sandboxed user.c -DSANDBOX -lwtime
    check_unless_forbidden "$kind: time stands still in a sandbox" "seccomp is forbidden" \
        ./sandboxed sandbox
    check_unless_forbidden "$kind: reads make only the system calls that the manual lists" \
        "seccomp is forbidden" ./sandboxed listed
    check "$kind: own wtime(), before main, static, dlopen again" links_every_way
    check "$kind: no heap, lock, output or exit" needs_only_harmless_calls
    [ "$kind" != gettimeofday ] || return 0
    check "$kind: time carries on after a restore" \
        bad_clock BAD_CLOCK=restore BAD_CLOCK_AT=50000 ./user later
    if unshare -r --time true 2>/dev/null; then
        check "$kind: an uptime past 2^31 s" uptime_past_2_to_31_seconds
    else
        skip "$kind: an uptime past 2^31 s" "time namespaces are forbidden"
    fi
}

check "strdup and a timed lock are not taken for harmless" harmful_calls_are_told_from_harmless
check "the source is copied" copy_dist source
prefix=$scratch
check "the bad clocks build" build bad_clocks.so bad_clocks.c -shared -fPIC
kind=gettimeofday
test_kind
kind=clock_gettime
test_kind
check "--check fails a clock that goes back" check_finds order BAD_CLOCK=jitter
check "--check fails a clock that stands still" check_finds rate BAD_CLOCK=stuck
check "--check fails a clock coarser than Wtick" \
    check_finds resolution BAD_CLOCK=coarse BAD_CLOCK_AT=1000
if [ "$(uname -m)" = x86_64 ]; then
    kind=x86_cycle
    test_kind
    check "$kind: a slow CLOCK_MONOTONIC_RAW is passed over" slow_raw_clock_is_passed_over
    check "$kind: one that runs 7% fast is too" fast_raw_clock_is_passed_over
    test_tsc
else
    skip "a faulty counter" "only x86-64 can trap its counter"
fi
finish

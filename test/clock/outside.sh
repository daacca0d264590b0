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
        --without-mpi --disable-fortran CXX=no --disable-dependency-tracking CFLAGS=-O1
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

# All that the clock takes from the C library: nothing that allocates, locks, prints or exits.
needs_only_harmless_calls() {
    nm -u "build-$kind"/src/clock/*.o | awk '$1 == "U" { print $2 }' >needs
    grep -x 'time\|__time64' needs
    grep -vE '^(wtimep?_|_GLOBAL_OFFSET|__stack_chk|__aarch64_|\.TOC)' needs >calls
    status_is 1 grep -vE 'errno|clock_get|gettimeofday|time|sysc|getenv|str|mem|div|auxv' calls
}

# with_clocksources LIST PATTERN: what wtime-info says when the kernel lists these.
with_clocksources() {
    echo "$1" >list
    # shellcheck disable=SC2016 # the inner shell expands it
    unshare -rm sh -c 'mount --bind list /sys/devices/system/clocksource/*0/available_clocksource &&
        "$0"' "$prefix/bin/wtime-info" | grep "$2"
}

kernel_disowns_the_tsc() {
    with_clocksources 'kvm-clock tsc-early hpet ' 'does not list the counter'
    with_clocksources 'hpet ' '^source  *CLOCK_MONOTONIC_RAW'
    with_clocksources 'kvm-clock tsc ' '^source  *tsc'
}

test_tsc() {
    if ! "$prefix/bin/wtime-info" | grep -q '^source  *tsc'; then
        skip "$kind: a faulty counter" "the TSC is not trusted on this machine"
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
    check "$kind: own wtime(), before main, static, dlopen again" links_every_way
    check "$kind: no heap, lock, output or exit" needs_only_harmless_calls
    [ "$kind" != gettimeofday ] || return 0
    if unshare -r --time true 2>/dev/null; then
        check "$kind: an uptime past 2^31 s" uptime_past_2_to_31_seconds
    else
        skip "$kind: an uptime past 2^31 s" "time namespaces are forbidden"
    fi
}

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
    test_tsc
else
    skip "a faulty counter" "only x86-64 can trap its counter"
fi
finish

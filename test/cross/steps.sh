#!/bin/sh
# The steps that the targets of targets.sh are made of. Runs the target named by $1, printing TAP.
# shellcheck source=test/tap.sh
. "${top_srcdir:?}/test/tap.sh"
# shellcheck source=test/cross/targets.sh
. "$top_srcdir/test/cross/targets.sh"

runner=  # the command that runs a program of the target
tools=   # the prefix of its nm and objdump
allowed= # flags that switch a warning of its compiler off

# These defaults halve the time. Some targets turn shared libraries back on.
configure() {
    CONFIG_SHELL=/bin/sh "$top_srcdir/configure" -C --disable-dependency-tracking \
        --disable-shared --without-mpi --disable-fortran CXX=no CFLAGS=-O2 "$@"
}

compile() {
    kind=$1
    shift
    configure "$@" >configure.out
    grep -F "WTIME_TIMER_KIND \"$kind\"" include/wtime/config.h
    make -s CFLAGS="-O2 -Wconversion -Werror $allowed"
    make -s list-portable-tests | xargs make -s CFLAGS='-O2 -Werror'
}

lacks() {
    status_is 1 grep -aE "$@"
}

# libatomic may hide a lock. Only the region profile may ask the system for one.
links_no_lock() {
    "${tools}nm" -u .libs/libwtime.a >undefined
    lacks '__atomic_|__sync_' undefined
    lacks libatomic libwtime.la "$(built wtime-info)"
    "${tools}nm" -u src/clock/*.o src/sync/*.o >undefined
    grep getenv undefined
    lacks 'pthread_|CriticalSection|SRWLock|InitOnce|WaitFor|[Ss]leep' undefined
}

# builds KIND ARGUMENT...: configure ARGUMENT... must give KIND. Later steps use this build.
builds() {
    mkdir "$scratch/$1" && cd "$scratch/$1" || exit
    check "$1 compiles and links without a warning" compile "$@"
    check "$1 needs no libatomic, and its clock no lock or sleep" links_no_lock
    shift
    printf '%s\n' "$@" >arguments
}

refusal() {
    name=$1 words=$2
    set --
    while read -r argument; do set -- "$@" "${argument:---quiet}"; done <arguments
    mkdir "refused-$name"
    cp config.cache "refused-$name"
    cd "refused-$name"
    status_is 1 configure -q "$@" --with-timer="$name" 2>err
    grep "cannot build timer kind '$name' .*: it needs .*$words" err
    grep '^Kinds that work here: [a-z]' err
}

# refuses KIND WORDS
refuses() {
    check "$1 is refused with the reason" refusal "$@"
}

# built PROGRAM: the real file, where libtool has left a wrapper in its place.
built() {
    for file in "$(dirname "$1")/.libs/${1##*/}" "./$1"; do
        [ -f "$file" ] && echo "$file" && return
        [ -f "$file.exe" ] && echo "$file.exe" && return
    done
}

# run PROGRAM ARGUMENT...: what it prints goes to the file `out`, and into the step's log.
run() {
    program=$(built "$1")
    shift
    # shellcheck disable=SC2086 # a command with its arguments
    for _ in 1 2; do
        status=0
        LD_LIBRARY_PATH=$PWD/.libs timeout 200 $runner "$program" "$@" >raw || status=$?
        # Wine itself now and then fails to start, with status 1 and no output. A crash has another.
        if [ $status -ne 1 ] || [ -s raw ] || [ "${runner##* }" != wine ]; then break; fi
    done
    tr -d '\r' <raw | tee out
    return "$status"
}

# Wine exits with 0 from a program that it cannot run, so only the printed result counts.
prints_passing_tap() {
    run "$@"
    lacks '^not ok' out
    grep -x "1\\.\\.$(grep -c '^ok' out)" out | grep -vx '1\.\.0'
}

# passes NAME PROGRAM ARGUMENT...: also reports the source in use, and each skip.
passes() {
    name=$1
    shift
    : >out
    check "$name" prints_passing_tap "$@"
    grep '^# kind' out
    sed -n 's/^ok [0-9]* - \(.*\) # SKIP /\1 /p' out >skips
    while read -r name reason; do skip "$name" "$reason"; done <skips
}

# info_finds_the_clock_good SOURCE
info_finds_the_clock_good() {
    run wtime-info --check
    grep -x "source  *$1" out
    grep -x 'the clock is good' out
}

# answers_from SOURCE REASON [UPTIME_S]
answers_from() {
    passes "the contract holds on $1${3:+ after $3 s}: $2" test/cross/contract "$@"
}

# runs SOURCE REASON: every portable test, and wtime-info.
runs() {
    answers_from "$@"
    if grep -q 'SKIP the OS clock is too slow' out; then
        skip "wtime-info --check runs on $1" 'the OS clock is too slow here for a lease'
        check "wtime-info --check passes" info_finds_the_clock_good '.*'
    else
        check "wtime-info --check passes on $1" info_finds_the_clock_good "$1"
    fi
    for test in $(make -s list-portable-tests); do
        case ${test%.exe} in
        test/cross/contract) ;;
        test/embed/single) passes "the two files keep the contract on $1" "$test" "$@" ;;
        *) passes "$test passes" "$test" ;;
        esac
    done
}

leases() {
    runs "$1" 'the counter is trusted here'
}

reads_only() {
    runs "$1" 'uses no counter'
}

# kernel_lists CURRENT OTHER...: an emulated program would see this machine's clocksources, so
# they are replaced by these, in a folder that the runner lays over the root.
kernel_lists() {
    mkdir -p "$scratch/root$CLOCKSOURCES"
    echo "$1" >"$scratch/root$CLOCKSOURCES/current_clocksource"
    echo "$* " >"$scratch/root$CLOCKSOURCES/available_clocksource"
}

# under_qemu CPU TRIPLET
under_qemu() {
    mkdir -p "$scratch/root"
    ln -s "/usr/$2/lib" "$scratch/root/lib"
    ln -s lib "$scratch/root/lib64"
    runner="qemu-$1 -L $scratch/root" tools=$2-
}

# in_namespace NAME OPTION...: true if `unshare OPTION...` can be the runner; if not, a skip.
in_namespace() {
    name=$1
    shift
    if unshare --map-root-user "$@" true 2>/dev/null; then
        runner="unshare --map-root-user $* $runner"
    else
        skip "$name" 'namespaces are not allowed here'
        return 1
    fi
}

# with_own_clocksources NAME: native programs see what kernel_lists says.
with_own_clocksources() {
    mkdir -p "$scratch/root$CLOCKSOURCES"
    echo "mount --bind $scratch/root$CLOCKSOURCES $CLOCKSOURCES && exec \"\$@\"" >"$scratch/bind"
    in_namespace "$1" --mount sh "$scratch/bind"
}

# An emulator keeps the order of instructions anyway, so only the code can show the fence.
fence_precedes() {
    "${tools}objdump" --disassemble=wtime_now .libs/libwtime.a >code
    grep -A 12 -E "[[:space:]]$1\$" code | grep -E "$2"
}

"target_$(echo "$1" | tr - _)"
finish

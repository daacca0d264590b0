#!/bin/sh
# --with-timer, in a configure script that holds nothing else and so is quick.
# shellcheck source=test/tap.sh
. "${top_srcdir:?}/test/tap.sh"

skip_if_sanitized "it runs none of the library's code"
unset CFLAGS

generate() {
    ln -s "$top_srcdir/src" "$top_srcdir/profiler" "$top_srcdir/embed" "$top_srcdir/build-aux" "$top_srcdir/m4" .
    cat >configure.ac <<'END'
AC_INIT([kinds], [1])
AC_CONFIG_AUX_DIR([build-aux])
m4_include([m4/wtime_timer.m4])
m4_define([AM_CONDITIONAL])
m4_define([AC_PROG_CC])
AC_CANONICAL_HOST
AC_DEFINE([_GNU_SOURCE])
WTIME_TIMER
AC_CACHE_SAVE
echo "chose $WTIME_KIND"
END
    autoconf
    ./configure -C >found
    grep '^chose [a-z]' found
}

works() {
    grep -q "timer kind $1\\.\\.\\. yes" found
}

# gives KIND ARGUMENT...
gives() {
    kind=$1
    shift
    ./configure -q "$@" >out
    grep -x "chose $kind" out
}

# refused NAME WORDS: with a reason that holds WORDS, and with the kinds that do work.
refused() {
    status_is 1 ./configure -q -C --with-timer="$1" 2>err
    grep -F "cannot build timer kind '$1'" err | grep -F "$2"
    grep -x "Kinds that work here:$(sed -n 's/.*timer kind\( .*\)\.\.\. yes/\1/p' found | tr -d '\n')" err
}

# names KIND WORDS NAME...: each NAME gives KIND if that works here, and else its refusal.
names() {
    kind=$1 words=$2
    shift 2
    for name; do
        if works "$kind"; then gives "$kind" -C --with-timer="$name"; else refused "$name" "$words"; fi
    done
}

yes_means_auto() {
    best=$(sed -n 's/^chose //p' found)
    gives "$best" -C --with-timer
    gives "$best" -C --with-timer=AUTO
}

unknown_names_are_refused() {
    refused cycle 'no such kind'
    refused '*' 'no such kind'
    refused 'tsc qpc' 'no such kind'
}

# as_if KIND HOST ARGUMENT...: the probes' answers are given, so no compiler for HOST is needed.
as_if() {
    kind=$1 host=$2
    shift 2
    grep -v 'ac_cv_host=\|ac_cv_env_\|wtime_cv_' config.cache >other.cache
    gives "$kind" --cache-file=other.cache ac_cv_host="$host" wtime_cv_kind_clock_gettime=yes "$@"
}

auto_picks_no_counter_that_was_never_run() {
    as_if clock_gettime ia64-unknown-linux-gnu wtime_cv_kind_ia64_cycle=yes
    as_if clock_gettime powerpc64-unknown-linux-gnu wtime_cv_kind_ppc64_cycle=yes
    as_if ppc64_cycle powerpc64le-unknown-linux-gnu wtime_cv_kind_ppc64_cycle=yes
}

# solaris_gives KIND TYPE: where hrtime_t is TYPE.
solaris_gives() {
    mkdir -p solaris/sys
    printf '%s\n' "typedef $2 hrtime_t;" \
        'static inline hrtime_t gethrtime(void) { return (hrtime_t){0}; }' >solaris/sys/time.h
    as_if "$1" sparc-sun-solaris2.11 CPPFLAGS=-Isolaris
}

gethrtime_needs_an_arithmetic_type() {
    solaris_gives gethrtime 'long long'
    solaris_gives clock_gettime 'union { double d; int l[2]; }'
}

if have autoconf; then
    check 'auto finds a kind' generate
    check 'yes means auto' yes_means_auto
    check 'unknown names are refused' unknown_names_are_refused
    while IFS='|' read -r kind words aliases; do
        # shellcheck disable=SC2086 # a list
        check "$kind is given or refused clearly, as $aliases" names "$kind" "$words" $aliases
    done <<'END'
x86_cycle|an x86 CPU|X86-Cycle linux86_cycle TSC
win_cycle|Windows|win_cycle win86_cycle Win64-Cycle
aarch64_cycle|Arm CPU|aarch64_cycle
ppc64_cycle|Power CPU|ppc64_cycle
riscv64_cycle|RISC-V CPU|riscv64_cycle
ia64_cycle|Itanium CPU|ia64_cycle gcc_ia64_cycle
linuxalpha_cycle|32 bits, wraps in about 2 s and is per CPU|linuxalpha_cycle
qpc|Windows|qpc QueryPerformanceCounter
mach_absolute_time|macOS|mach-absolute-time
gethrtime|arithmetic type|gethrtime
clock_gettime|CLOCK_MONOTONIC|CLOCK-GETTIME
gettimeofday|gettimeofday|get_time_of_day
END
    check 'blanks do not matter' names clock_gettime CLOCK_MONOTONIC ' clock gettime '
    check 'auto picks no counter that was never run' auto_picks_no_counter_that_was_never_run
    check 'gethrtime needs an arithmetic type' gethrtime_needs_an_arithmetic_type
else
    skip '--with-timer' 'autoconf is not installed'
fi
finish

#!/bin/sh
# Takes each safeguard out of the clock in turn, and requires that a test notices.
# shellcheck source=test/tap.sh
. "${top_srcdir:?}/test/tap.sh"
# shellcheck source=test/mutate.sh
. "$top_srcdir/test/mutate.sh"
folder=src

build() {
    set -- "$1"
    [ "$1" != stress ] || set -- stress src/clock/[bcilrs]*.c src/clock/*/*.c
    program=$1
    shift
    $CC -O1 -w -Isrc -I"$top_builddir/src" -I"$top_builddir/include" -I"$top_srcdir/include" \
        -I"$top_srcdir/test" -pthread -o program "$top_srcdir/test/clock/$program.c" "$@"
}

copy_source() {
    rm -rf src
    mkdir src
    cp -R "$top_srcdir/src/clock" src
    chmod -R u+w src
}

for program in scenarios gaps restore seconds raw_choice; do
    check "the unchanged source passes $program" passes $program
done
check_mutants "$top_srcdir/test/clock/mutants.txt"
if [ "$WTIME_KIND" = x86_cycle ] && [ "$(nproc)" -gt 1 ]; then
    check "the unchanged source passes under threads" passes stress
    check "the fence before the counter (stress)" caught_by stress clock/counter/x86.h '"lfence"' '""'
else
    skip "the fence before the counter" "it takes an x86 with two CPUs to show"
fi
finish

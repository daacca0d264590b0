#!/bin/sh
# Takes each safeguard out of the clock in turn, and requires that a test notices.
# TEST_MUTANTS is a regular expression that picks some of them by name.
# shellcheck source=test/tap.sh
. "${top_srcdir:?}/test/tap.sh"

# run TEST: builds a program of test/clock on the copied source, and runs it to its first failure.
run() {
    [ "$1" != stress ] || set -- stress src/clock/[bcilrs]*.c src/clock/*/*.c
    program=$1
    shift
    $CC -O1 -w -Isrc -I"$top_builddir/src" -I"$top_builddir/include" -I"$top_srcdir/include" \
        -I"$top_srcdir/test" -pthread -o program "$top_srcdir/test/clock/$program.c" "$@"
    mkfifo results
    timeout 300 ./program >results &
    sed '/^not ok/q' results >out
    kill $! 2>/dev/null || :
    rm results
}

passes() {
    copy_source
    run "$1"
    grep '^1\.\.' out
}

copy_source() {
    rm -rf src
    mkdir src
    cp -R "$top_srcdir/src/clock" src
    chmod -R u+w src
}

# caught_by TEST FILE TEXT REPLACEMENT: TEXT stands on exactly one line of FILE.
caught_by() {
    copy_source
    [ "$(grep -cF -- "$3" "src/$2")" -eq 1 ]
    old=$3 new=$4 awk '{ at = index($0, ENVIRON["old"]) }
        at { $0 = substr($0, 1, at - 1) ENVIRON["new"] substr($0, at + length(ENVIRON["old"])) }
        { print }' "$top_srcdir/src/$2" >"src/$2"
    run "$1"
    grep '^not ok' out
}

for program in scenarios gaps restore seconds raw_choice; do
    check "the unchanged source passes $program" passes $program
done
while IFS='|' read -r name program file text replacement; do
    case $name in '#'* | '') continue ;; esac
    echo "$name" | grep -qE -- "${TEST_MUTANTS:-.}" || continue
    check "$name ($program)" caught_by "$program" "$file" "$text" "$replacement"
done <"$top_srcdir/test/clock/mutants.txt"
if [ "$WTIME_KIND" = x86_cycle ] && [ "$(nproc)" -gt 1 ]; then
    check "the unchanged source passes under threads" passes stress
    check "the fence before the counter (stress)" caught_by stress clock/counter/x86.h '"lfence"' '""'
else
    skip "the fence before the counter" "it takes an x86 with two CPUs to show"
fi
finish

#!/bin/sh
# Takes each rule out of the matching of sends and receives in turn, and requires that a test notices.
# shellcheck disable=SC2086 # flags are lists of words
# shellcheck source=test/tap.sh
. "${top_srcdir:?}/test/tap.sh"
# shellcheck source=test/mutate.sh
. "$top_srcdir/test/mutate.sh"
folder=profiler
libs=$top_builddir/.libs
flags="$CFLAGS -w -I$top_builddir/src -I$top_builddir/include -I$top_srcdir/include -I$top_srcdir/src
    -I$top_srcdir/profiler -I$top_srcdir/test -pthread"

copy_source() {
    rm -rf profiler
    mkdir profiler
    cp -R "$top_srcdir"/profiler/analysis "$top_srcdir"/profiler/record "$top_srcdir"/profiler/wrap profiler
    chmod -R u+w profiler
}

# The linker takes the changed file in place of the one in an archive.
build() {
    $CC $flags -o program ${2-} "$1.a" "$libs/libwtime-job-report.a" "$libs/libwtime-base.a" \
        -L"$libs" -Wl,-rpath,"$libs" -lwtime -lm
}

compile_test() {
    for file in test/analysis/matching test/analysis/hooked test/analysis/job wrap/collectives \
        wrap/groups wrap/messages wrap/objects wrap/requests; do
        $CC $flags -c "$top_srcdir/profiler/$file.c"
    done
    ar rcs matching.a ./*.o
}

check "the test compiles" compile_test
check "the unchanged source passes" passes matching
check_mutants "$top_srcdir/profiler/test/analysis/mutants.txt"
finish

#!/bin/sh
# The two files of `make single`, as a host gets them from the tarball.
# shellcheck source=test/tap.sh
. "${top_srcdir:?}/test/tap.sh"
here=$top_srcdir/test/embed
skip_if_sanitized "it builds programs of its own, which are not sanitized"

tarball_carries_them() {
    copy_dist source
    [ "$(find source/single -type f | wc -l)" -eq 2 ]
    cp source/single/wtime.c source/single/wtime.h .
    make -C "$top_builddir" single
    cmp wtime.c "$top_builddir/single/wtime.c"
    cmp wtime.h "$top_builddir/single/wtime.h"
}

five_lines_run_in_an_empty_folder() {
    mkdir empty
    cp wtime.c wtime.h empty
    cd empty
    cat >five.c <<'END'
#include <stdio.h>
#include "wtime.h"
int main(void) {
    double start = wtime();
    return printf("%g\n", wtick()) < 0 || !(wtime() >= start && start > 0); }
END
    $CC -c wtime.c 2>said
    status_is 1 grep . said
    $CC five.c wtime.o -o five
    ./five
}

# compiles_cleanly COMPILER
compiles_cleanly() {
    for flags in '-O0 -std=c11 -pedantic' '-O2 -DWTIME_WITH_PREFIX=acme_' \
        '-O2 -DWTIME_WITH_TIMER=gettimeofday'; do
        # shellcheck disable=SC2086 # a command, and a list of flags
        $1 $flags -Wall -Wextra -Wconversion -Werror -c wtime.c -o clean.o
    done
}

they_are_small() {
    [ "$(cat wtime.c wtime.h | wc -l)" -le 3000 ]
    $CC -O2 -c wtime.c
    for object in wtime.o empty/wtime.o; do
        [ "$(size $object | awk 'NR == 2 { print $1 }')" -le 16000 ]
    done
}

# gives_kind KIND NAME
gives_kind() {
    $CC -DWTIME_WITH_TIMER="$2" wtime.c "$here/user.c" -I. "$here/acme.c" -o user
    ./user >out
    grep -x "$1" out
}

# refuses NAME REASON: with that error, and no other.
refuses() {
    # shellcheck disable=SC2086 # a command with its flags
    status_is 1 $CC -DWTIME_WITH_TIMER="$1" -c wtime.c 2>said
    grep "error.*$2" said
    [ "$(grep -c 'error:' said)" -eq 1 ]
}

symbols_are_only_the_interface() {
    nm -g --defined-only wtime.o | awk '{ print $3 }' >symbols
    grep -x wtime_now symbols
    status_is 1 grep -vxE 'wtime|wtick|_Z5wtimev|_Z5wtickv|wtime_[a-z_]*|.*get_pc_thunk.*' symbols
}

prefix_renames_every_symbol() {
    $CC -DWTIME_WITH_PREFIX=acme_ -c wtime.c -o prefixed.o
    nm -g --defined-only prefixed.o | awk '{ print $3 }' >symbols
    grep -x acme_wtime_info symbols
    status_is 1 grep -v '^acme_wtime_\|get_pc_thunk' symbols
}

benchmark_may_declare_or_define_the_short_names() {
    echo 'double wtime(void), wtick(void); int main(void) { return !(wtime() > wtick()); }' >declares.c
    echo 'int wtime(void) { return 7; } int main(void) { return wtime(); }' >defines.c
    $CC declares.c wtime.o -o declares
    $CC defines.c wtime.o -o defines
    ./declares
    status_is 7 ./defines
}

cxx_may_declare_the_short_names() {
    echo 'double wtime(), wtick(); int main() { return !(wtime() > wtick()); }' >declares.cc
    c++ declares.cc wtime.o -o declares
    ./declares
}

# host_builds FILE COMMAND...: the command makes the folder out/ from the host's FILE.
host_builds() {
    cd "$(mktemp -d "$scratch/host.XXXXXX")"
    cp ../wtime.c ../wtime.h "$here/acme.c" "$here/user.c" "$here/$1" .
    shift
    "$@"
    out/user
    nm -D --defined-only out/libacme.so >exported
    grep acme_seconds exported
    status_is 1 grep wtime exported
}

with_cmake() {
    cmake -B out
    cmake --build out
}

with_meson() {
    meson setup out
    meson compile -C out
}

check "the tarball carries what make single writes" tarball_carries_them
check "a program of five lines runs in an empty folder" five_lines_run_in_an_empty_folder
check "they compile without a warning" compiles_cleanly "$CC"
check_with clang "clang compiles them without a warning" compiles_cleanly clang
check "they have at most 3,000 lines and 16 kB of code" they_are_small
check "WTIME_WITH_TIMER chooses the kind" gives_kind gettimeofday gettimeofday
check "a kind's name may be in capitals" gives_kind clock_gettime CLOCK_GETTIME
check "an impossible kind is refused with the reason" refuses qpc 'kind qpc: it needs Windows'
check "an unknown kind is refused with the list" refuses sundial 'no timer kind.* clock_gettime'
check "they define no symbol but the interface" symbols_are_only_the_interface
check "WTIME_WITH_PREFIX renames every symbol" prefix_renames_every_symbol
check "a benchmark may declare wtime(), or have its own" benchmark_may_declare_or_define_the_short_names
check_with c++ "so may one in C++" cxx_may_declare_the_short_names
check_with cmake "a CMake host embeds them, and exports nothing" host_builds CMakeLists.txt with_cmake
check_with meson "a Meson host embeds them, and exports nothing" host_builds meson.build with_meson
finish

#!/bin/sh
# wtime inside other libraries.
# shellcheck source=test/tap.sh
. "${top_srcdir:?}/test/tap.sh"
here=$top_srcdir/test/embed
have autoreconf || skip_all "the host project needs autoconf"
skip_if_sanitized "it builds libraries of its own, which are not sanitized"

host_builds_it_as_a_subfolder() {
    mkdir host acme
    copy_dist host/wtime
    cp "$here/host.ac" host/configure.ac
    cp "$here/host.am" host/Makefile.am
    cp "$here/host.c" host
    (cd host && autoreconf -i --no-recursive)
    cd acme
    ../host/configure --prefix="$scratch/installed" --with-timer=clock_gettime \
        --with-mpi=/the/hosts/own --disable-static CFLAGS='-O1 -DHOSTS_OWN' CXX=no
    make install
}

hosts_check_tests_the_clock() {
    MAKEFLAGS='' make -C acme check >checked # without the list of tests of our own make
    grep 'PASS.* no_thread_reads_less_than_another_has' checked
}

flags_are_left_alone() {
    grep -x 'CFLAGS = -O1 -DHOSTS_OWN' acme/Makefile
    grep -x 'CFLAGS = -O1 -DHOSTS_OWN' acme/wtime/Makefile
    grep -x "dependency_libs=''" acme/wtime/libwtime-embedded.la
    grep -x "inherited_linker_flags=''" acme/wtime/libwtime-embedded.la
}

installs_nothing() {
    find installed ! -type d >files
    grep libacme files
    status_is 1 grep -v libacme files
    nm -D installed/lib/libacme.so >exported
    status_is 1 grep wtime exported
}

# builds_alone PREFIX KIND
builds_alone() {
    mkdir "$1"
    cd "$1"
    ../host/wtime/configure --enable-embedded --with-symbol-prefix="$1_" --with-timer="$2" \
        --disable-static --cache-file=../cache CFLAGS=-O0 CXX=no
    make
    all_symbols_are_prefixed . "$1"
}

all_symbols_are_prefixed() {
    nm -g --defined-only "$1/.libs/libwtime-embedded.a" | awk 'NF == 3 { print $3 }' >symbols
    grep -x "$2_wtime_now" symbols
    grep -x "$2_wtime_sync_measure" symbols
    status_is 1 grep -v "^$2_wtime\|get_pc_thunk" symbols
}

three_copies_share_a_process() {
    $CC -DHOST_REPORT=zeta_report -Izeta/include -Ihost/wtime/include -c "$here/host.c"
    $CC -I"$top_builddir/include" -I"$top_srcdir/include" -o three "$here/three_copies.c" host.o \
        zeta/.libs/libwtime-embedded.a -Linstalled/lib -lacme -L"$top_builddir/.libs" -lwtime
    LD_LIBRARY_PATH=installed/lib:$top_builddir/.libs ./three >out
    grep -x "clock_gettime gettimeofday $WTIME_KIND" out
}

# refuses REASON OPTION...
refuses() {
    reason=$1
    shift
    cd "$(mktemp -d "$scratch/refused.XXXXXX")"
    status_is 1 ../host/wtime/configure --cache-file=../cache CFLAGS=-O0 CXX=no "$@" 2>err
    grep "$reason" err
}

check "a host builds it through AC_CONFIG_SUBDIRS" host_builds_it_as_a_subfolder
check "the host's make check tests the clock" hosts_check_tests_the_clock
check "the host's flags are left alone" flags_are_left_alone
check "nothing of ours is installed or exported" installs_nothing
check "every linker symbol is prefixed" all_symbols_are_prefixed acme/wtime acme
check "it builds alone, on gettimeofday" builds_alone zeta gettimeofday
check "it builds alone, on the best kind" builds_alone best auto
check "two prefixed copies and the library share a process" three_copies_share_a_process
check "a prefix that is no C name is refused" \
    refuses "start of a C name" --enable-embedded --with-symbol-prefix=ac-me
check "a prefix without embedding is refused" \
    refuses "needs --enable-embedded" --with-symbol-prefix=acme_
finish

#!/bin/sh
# doc/examples/sockets.c, on three crystals that are 1000 s apart. How close they come is a matter
# for `make bench-sync-sockets`. The example itself fails if time stands or goes back.
# shellcheck disable=SC2086 # flags are lists of words
# shellcheck source=test/tap.sh
. "${top_srcdir:?}/test/tap.sh"
libs=$top_builddir/.libs
[ -f "$libs/libwtime.so" ] || skip_all "no ELF shared library was built"
[ "$WTIME_KIND" != gettimeofday ] || skip_all "the imitated crystal does not change gettimeofday"
skip_if_sanitized "the imitated crystal replaces clock_gettime"

processes_share_a_clock() {
    $CC $CFLAGS -pthread -I"$top_builddir/include" -I"$top_builddir/src" -I"$top_srcdir/include" \
        -o sockets "$top_srcdir/doc/examples/sockets.c" "$top_srcdir/test/bench/sync_crystal.c" \
        -L"$libs" -Wl,-rpath,"$libs" -lwtime -ldl -lm
    FORKED_CRYSTALS=1 ./sockets 3 0.5 >out
    cat out
    [ "$(grep -cE 'off by [0-9]{1,9} ns in the median' out)" -eq 2 ]
}

check "processes on sockets share a clock" processes_share_a_clock
finish

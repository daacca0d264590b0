#!/bin/sh
# `make check-mpich`: builds Debian's MPICH with its own timer and with ours, in the folder $1,
# and runs proof.sh on the two. The stock build is kept there for the next run.
set -eu
package=mpich
# shellcheck source=test/bindings/host/build.sh
. "$(dirname "$0")/../host/build.sh"

# Only what the proof needs, unoptimized, since it is a thousand files.
MPICH_OPTIONS='--with-device=ch3:sock --with-pm=gforker --with-hwloc=/usr --enable-fast=O0
    --with-datatype-engine=dataloop --disable-fortran --disable-cxx --disable-romio
    --disable-static'
# For every file that touches the timer, in both builds. MPICH has the second flag anyway.
TIMER_CFLAGS='-O2 -fvisibility=hidden'

# install_mpich MAKE_ARGUMENT...: recompiles just the files that use the timer or its type.
install_mpich() {
    grep -rlE --include='*.c' 'MPL_(time_t|wti|ticks_per)|pvar_timer_t' src | xargs touch
    $MAKE CFLAGS="$TIMER_CFLAGS" "$@"
    $MAKE install-exec install-includeHEADERS install-nodist_includeHEADERS "$@"
}

build_stock_mpich() {
    cd "$source"
    # That makefile is among the last that configure writes. An interrupted build is resumed.
    # shellcheck disable=SC2086 # a list
    [ -f test/mpi/dtpools/Makefile ] || ./configure --prefix="$cache/installed" $MPICH_OPTIONS
    $MAKE
    install_mpich
    keep_stock_libraries
}

# The steps of doc/mpich.md.
build_mpich_with_wtime() {
    embed_wtime src/mpl/wtime mpich_
    mkdir -p ../include/wtime
    cp include/wtime.h ../include
    cp include/wtime/config.h include/wtime/mpl.h ../include/wtime
    cp src/bindings/mpich/mpl_timer.h ../include/mpl_timer.h.in

    cd "$source"
    # Every file includes this header. With its old date, they are not all compiled again.
    $MAKE -C src/mpl include/mpl_timer.h
    touch -r src/mpl/config.status src/mpl/include/mpl_timer.h.in src/mpl/include/mpl_timer.h
    install_mpich libmpl_la_LIBADD=wtime/libwtime-embedded.la
}

# An ordinary wtime, as a user of that MPICH would build it.
build_wtime_for_that_mpich() {
    cd "$cache/wtime"
    ./configure --disable-shared --disable-fortran MPICC="$cache/installed/bin/mpicc"
    $MAKE libwtime-mpi.la
}

prepare libhwloc-dev python3
[ -d "$cache/stock-lib" ] || stage build_stock_mpich
stage build_mpich_with_wtime
stage build_wtime_for_that_mpich
run_the_proof

#!/bin/sh
# `make check-openmpi`: builds Debian's Open MPI with its own timer and with ours, in the folder $1,
# and runs proof.sh on the two. The stock build is kept there for the next run.
set -eu
package=openmpi
# shellcheck source=test/bindings/host/build.sh
. "$(dirname "$0")/../host/build.sh"

# Only what ranks on one node need, unoptimized, since it is a thousand files.
OPENMPI_OPTIONS='CFLAGS=-O0 --disable-dependency-tracking --disable-dlopen --disable-mpi-fortran
    --disable-oshmem --disable-io-romio --disable-io-ompio --with-hwloc=external
    --with-libevent=external --without-verbs --without-ofi --without-ucx --without-psm
    --without-psm2'
UNUSED_COMPONENTS='btl-tcp btl-usnic coll-adapt coll-han coll-inter coll-monitoring coll-sm
    coll-sync coll-tuned common-monitoring op-avx osc-monitoring osc-pt2pt osc-rdma osc-sm pml-cm
    pml-monitoring pml-v vprotocol-pessimist topo-treematch reachable-netlink'
# For the two files of the timer, in both builds. Debian compiles Open MPI with -O3.
TIMER_CFLAGS=-O3

# install_timer MAKE_ARGUMENT...: recompiles the timer, and installs libmpi again.
install_timer() {
    cd "$source/ompi"
    touch mpi/c/wtime.c mpi/c/wtick.c
    $MAKE -C mpi/c CFLAGS="$TIMER_CFLAGS"
    $MAKE install-libLTLIBRARIES "$@"
}

configure_openmpi() {
    # Debian's patches would make the autotools run again, for nothing that matters here.
    find . -type f -exec touch -r configure {} +
    # shellcheck disable=SC2086 # lists
    ./configure --prefix="$cache/installed" $OPENMPI_OPTIONS \
        --with-pmix="$(pkg-config --variable=prefix pmix)" \
        --enable-mca-no-build="$(echo $UNUSED_COMPONENTS | tr ' ' ,)"
}

build_stock_openmpi() {
    cd "$source"
    # configure writes libtool near its end. An interrupted build is resumed.
    [ -f libtool ] || configure_openmpi
    $MAKE install
    install_timer
    keep_stock_libraries
}

# The steps of doc/mpich.md.
build_openmpi_with_wtime() {
    embed_wtime ompi/wtime ompi_
    mkdir -p ../include/wtime
    cp include/wtime.h ../include
    cp include/wtime/config.h ../include/wtime
    cp src/bindings/openmpi/wtime.c src/bindings/openmpi/wtick.c ../mpi/c
    install_timer OMPI_LIBMPI_EXTRA_LIBS="$PWD/libwtime-embedded.la"
}

prepare hpcc libevent-dev libhwloc-dev libpmix-dev pkg-config zlib1g-dev
[ -d "$cache/stock-lib" ] || stage build_stock_openmpi
stage build_openmpi_with_wtime
run_the_proof

#!/bin/sh
# `make check-mpich`: builds Debian's MPICH with its own timer and with ours, in the folder $1,
# and runs proof.sh on the two. The stock build is kept there for the next run.
set -eu
MAKE=${MAKE:-make}
mkdir -p "$1"
cache=$(cd "$1" && pwd)
mpich=$cache/mpich

# Only what the proof needs, unoptimized, since it is a thousand files.
MPICH_OPTIONS='--with-device=ch3:sock --with-pm=gforker --with-hwloc=/usr --enable-fast=O0
    --with-datatype-engine=dataloop --disable-fortran --disable-cxx --disable-romio
    --disable-static'
# For every file that touches the timer, in both builds. MPICH has the second flag anyway.
TIMER_CFLAGS='-O2 -fvisibility=hidden'

fail() {
    echo "check-mpich: $*" >&2
    exit 2
}

# stage FUNCTION: runs it with its output in a log. Not under `if`, which would undo `set -e`.
stage() {
    echo "# $1" | tr _ ' '
    set +e
    (
        set -ex
        "$1"
    ) >"$cache/$1.log" 2>&1 </dev/null
    status=$?
    set -e
    [ "$status" -ne 0 ] || return 0
    tail -n 20 "$cache/$1.log" >&2
    fail "failed; the whole log is $cache/$1.log"
}

# Through a private apt configuration, so that it needs neither root nor deb-src lines.
fetch_mpich() {
    command -v apt-get || fail "there is no apt-get: unpack MPICH 4.0's source as $mpich"
    rm -rf "$cache/apt"
    mkdir -p "$cache/apt/sources" "$cache/apt/lists/partial"
    cd "$cache/apt"
    for file in /etc/apt/sources.list /etc/apt/sources.list.d/debian.sources; do
        [ ! -f "$file" ] ||
            sed 's/^deb /deb-src /; s/^Types:.*/Types: deb-src/' "$file" >"sources/${file##*/}"
    done
    set -- -qq -o Dir::Etc::sourcelist=/dev/null -o Dir::Etc::sourceparts="$PWD/sources" \
        -o Dir::State::lists="$PWD/lists" -o Dir::Cache="$PWD"
    apt-get "$@" update
    apt-get "$@" source mpich
    mv mpich-*/ "$mpich"
}

# install_mpich MAKE_ARGUMENT...: recompiles just the files that use the timer or its type.
install_mpich() {
    grep -rlE --include='*.c' 'MPL_(time_t|wti|ticks_per)|pvar_timer_t' src | xargs touch
    $MAKE CFLAGS="$TIMER_CFLAGS" "$@"
    $MAKE install-exec install-includeHEADERS install-nodist_includeHEADERS "$@"
}

build_stock_mpich() {
    cd "$mpich"
    # That makefile is among the last that configure writes. An interrupted build is resumed.
    # shellcheck disable=SC2086 # a list
    [ -f test/mpi/dtpools/Makefile ] || ./configure --prefix="$cache/installed" $MPICH_OPTIONS
    $MAKE
    install_mpich
    cp -RP "$cache/installed/lib" "$cache/installed/stock"
    mv "$cache/installed/stock" "$cache/stock-lib"
}

# The steps of doc/mpich.md.
build_mpich_with_wtime() {
    cd "$mpich"
    rm -rf src/mpl/wtime
    cp -Rp "$cache/wtime" src/mpl/wtime
    cd src/mpl/wtime
    ./configure --enable-embedded --with-symbol-prefix=mpich_
    $MAKE

    mkdir -p ../include/wtime
    cp include/wtime.h ../include
    cp include/wtime/config.h include/wtime/mpl.h ../include/wtime
    cp src/bindings/mpich/mpl_timer.h ../include/mpl_timer.h.in

    cd "$mpich"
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

sh "$(dirname "$0")/../../need-packages.sh" dpkg-dev libhwloc-dev python3
rm -rf "$cache/wtime"
$MAKE -s distdir distdir="$cache/wtime" >/dev/null
unset MAKEFLAGS MFLAGS CC CXX CFLAGS CXXFLAGS CPPFLAGS LDFLAGS LIBS WTIME_TIMER
MAKE="$MAKE -j${JOBS:-$(nproc)}"

[ -d "$mpich" ] || stage fetch_mpich
[ -d "$cache/stock-lib" ] || stage build_stock_mpich
stage build_mpich_with_wtime
stage build_wtime_for_that_mpich

top_srcdir=$cache/wtime top_builddir=$cache sh "$cache/wtime/test/bindings/mpich/proof.sh" |
    tee "$cache/proof.tap"
grep -q '^1\.\.[1-9]' "$cache/proof.tap" || fail 'the proof stopped early'
awk '/^ok / { passed++ } /^not ok / { failed++ }
    END { printf "%d passed, %d failed\n", passed, failed; exit failed > 0 }' "$cache/proof.tap"

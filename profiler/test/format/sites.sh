#!/bin/sh
# The names and lines of call sites, in real objects.
# shellcheck disable=SC2046,SC2086,SC2154 # lists of words; the variables come from make
# shellcheck source=test/tap.sh
. "${top_srcdir:?}/test/tap.sh"
have python3 || skip_all "python3 is not installed"
here=$top_srcdir/test/format

# report FILE [OBJECT OFFSET]...
report() {
    file=$1
    shift
    timeout 60 "$top_builddir/profiler/test/format/made_up" "$file" late 2 "$@"
}

# build COMPILER SOURCE FLAG...: makes ./program, and the list of its calls.
build() {
    compiler=$1 source=$here/$2
    shift 2
    [ -f site_mpi.o ] || $CC -fPIC -c "$here/site_mpi.c"
    $compiler "$@" "$source" site_mpi.o -ldl -o program
    ./program >calls
}

finds_lines() {
    build "$@"
    report r.json $(cat calls) | python3 "$here/sites.py" "$source"
}

adds_up_one_line() {
    build "$CC" site_c.c -g -O2
    report r $(cat calls) >text
    grep 'MPI_Barrier  *2.00 s .* inlined (site_c.c:8)' text
    grep 'computing before MPI_Barrier in exchange (site_c.c:14)' text
}

falls_back() {
    build "$CC" site_c.c -O2
    report r $(cat calls) | grep ' exchange (program+0x[0-9a-f]*)$'
    build "$CC" site_c.c -O2 -s
    report r $(cat calls) | grep '0  program+0x[0-9a-f]*$'
}

distrusts_a_newer_object() {
    build "$CC" site_c.c -g
    touch -d tomorrow program
    report r $(cat calls) >text
    grep 'has changed' text
    status_is 1 grep site_c.c text
}

survives_bad_objects() {
    build "$CC" site_c.c -g -O2
    mkfifo pipe
    head -c 5000 program >short
    : >empty
    report r pipe 1 . 1 /dev/zero 1 missing 1 short 4400 empty 1 "$source" 1 program -1 >text
    grep 'is not here' text
    grep 'pipe+0x1$' text
}

# A client of debuginfod makes its cache before it asks a server, and this one is a local folder.
asks_no_server() {
    build "$CC" site_c.c -O2 -Wl,--build-id
    DEBUGINFOD_URLS=file://$PWD/server DEBUGINFOD_CACHE_PATH=$PWD/cache report r $(cat calls)
    [ ! -e cache ]
}

says_it_has_no_libdw() {
    report r program 4400 | grep 'built without libdw'
}

if ! grep -q '^S\["LIBDW_TRUE"\]=""' "$top_builddir/config.status"; then
    check "a build without libdw says so" says_it_has_no_libdw
    skip "the lookup of sites" "configure did not find libdw"
    finish
    exit
fi
fc=${WTIME_FC:-gfortran}
for level in -O0 -O2; do
    check "C at $level" finds_lines "$CC" site_c.c -g $level
    check_with "${CXX%% *}" "C++ at $level" finds_lines "$CXX" site_cxx.cc -g $level
    check_with "${fc%% *}" "Fortran at $level" finds_lines "$fc" site_fortran.f90 -g $level
done
check "a program at a fixed address" finds_lines "$CC" site_c.c -g -O2 -no-pie
check_with clang++ "C++ from clang" finds_lines clang++ site_cxx.cc -g -O2
check "the calls of one line are one row" adds_up_one_line
check "without lines there is the symbol, or else the offset" falls_back
check "a program that was built again gives no wrong lines" distrusts_a_newer_object
check "objects that are missing, damaged or no files do no harm" survives_bad_objects
check "debuginfod is not asked" asks_no_server
finish

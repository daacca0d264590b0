#!/bin/sh
# What was written against release 1.0 keeps working. The fixtures were taken from that release,
# and are never edited: 1.0.tar.gz has its headers, its Fortran module and its own C++ and Fortran
# test programs; symbols.txt, fields.txt and files.txt list what it exported, wrote as JSON and
# installed. `make check-install` checks the last of these.
# shellcheck disable=SC2086,SC2154 # flags are lists of words; the variables come from make and the helpers
# shellcheck source=test/tap.sh
. "${top_srcdir:?}/test/tap.sh"
# shellcheck source=test/mpi/launch.sh
. "$top_srcdir/test/mpi/launch.sh"
# shellcheck source=test/install/wrappers.sh
. "$top_srcdir/test/install/wrappers.sh"
here=$top_srcdir/test/release
libs=$top_builddir/.libs
[ -f "$libs/libwtime.so" ] || skip_all "no ELF shared library was built"
skip_if_sanitized "its programs are not sanitized"
link="-L$libs -Wl,-rpath,$libs -pthread"

tar -xzf "$here/1.0.tar.gz"
sed "s/@PACKAGE_VERSION@/1.0.0/; s/@WTIME_KIND@/$WTIME_KIND/; s/@WTIME_EMBEDDED@/0/; s/@[A-Z_]*@//" \
    include/wtime/config.h.in >include/wtime/config.h
released="-Iinclude -I$top_srcdir/test"
current="-I$top_builddir/include -I$top_srcdir/include -I$top_srcdir/test"

# lacks_none WANTED FOUND: every line of the first file is in the second.
lacks_none() {
    [ -s "$1" ]
    status_is 1 grep -vxFf "$2" "$1"
}

keeps_its_symbols() {
    sed -n "s/^$1 //p" "$here/symbols.txt" >wanted
    [ "${PROFILER:?}" = yes ] || sed -Ei '/wtime_(mpi_)?(region|profile|trace)/d' wanted
    nm -D --defined-only --with-symbol-versions "$libs/$1.so.1" | awk '{ print $3 }' >found
    lacks_none wanted found
}

# Each release that adds symbols has a node of its own, and libtool's age counts those releases.
version_tells_the_symbols() {
    version=$(sed -n 's/^Version: //p' "$top_builddir/wtime.pc")
    node=$(sed -n 's/^WTIME_\([0-9.]*\) .*/\1/p' "$top_srcdir/src/libwtime.map" | sort -V | tail -n 1)
    printf '%s\n' "${node:?}" "$version" | sort -cV
    [ "$(readlink "$libs/libwtime.so.1")" = "libwtime.so.$version" ]
}

keep_their_fields() {
    for name; do
        grep "^$name\\." "$here/fields.txt" >wanted
        python3 "$here/fields.py" "$name" >found
        lacks_none wanted found
    done
}

c_runs() {
    $CC $CFLAGS -DWTIME_PROFILE "$@" "$here/serial.c" $link -lwtime -o serial
    rm -f report.json trace.json
    WTIME_REPORT=report.json WTIME_TRACE=trace.json WTIME_TRACE_LIMIT=1,000 ./serial
}

cxx_runs() {
    $CXX $released test/install/chrono.cpp $link -lwtime -o chrono
    ./chrono
}

fortran_runs() {
    mkdir fortran
    cd fortran
    $WTIME_FC -c ../src/fortran/wtime_mod.f90
    $WTIME_FC ../test/install/module.f90 $link -lwtime-fortran -lwtime -o module
    ./module
}

mpi_fortran_runs() {
    cd fortran
    MPICH_FC=$WTIME_FC OMPI_FC=$WTIME_FC $mpifort -DBINDING=3 ../test/install/module_mpi.F90 $link \
        -lwtime-mpi-fortran -lwtime-fortran -lwtime-mpi -lwtime -o module_mpi
    launch 2 ./module_mpi
}

mpi_runs() {
    $MPICC $current -fsyntax-only "$here/ranks.c"
    $MPICC $released "$here/ranks.c" $link -lwtime-mpi -lwtime -o ranks
    launch 2 ./ranks
}

# takes TOOL OPTION...: the tool reads these options, and then gets as far as --version.
takes() {
    tool=$1
    shift
    "$top_builddir/$tool" "$@" --version | grep "^$tool "
    "$top_builddir/$tool" -V | grep "^$tool "
    "$top_builddir/$tool" -h | grep ^Usage
}

# Whether a busy machine passes the check is another test's business.
info_is_as_released() {
    takes wtime-info --check --json
    WTIME_TIMER=auto "$top_builddir/wtime-info" -c -j >info.json || [ $? -eq 1 ]
    keep_their_fields info
}

sync_is_as_released() {
    launch 1 "$top_builddir/wtime-sync" --budget=1ms --duration=1ms --json >sync.json
    launch 2 "$top_builddir/wtime-sync" -b 10ms -d 10ms -j >sync.json
    keep_their_fields sync
}

job_report_is_as_released() {
    $MPICC "$here/late.c" -o late
    launch 2 "$top_builddir/wtime-run" --report=job-report.json ./late
    keep_their_fields job-report
}

fc=${WTIME_FC:-wtime_mod}
libraries="libwtime libwtime-preload libwtime-mpi"
case ${WTIME_FC-} in
*gfortran*) libraries="$libraries libwtime-fortran libwtime-mpi-fortran" ;;
*) skip "the Fortran libraries keep their symbols" "the list is gfortran's" ;;
esac
for library in $libraries; do
    if [ -f "$top_builddir/$library.la" ]; then
        check "$library keeps its symbols" keeps_its_symbols "$library"
    else
        skip "$library keeps its symbols" "it was not built"
    fi
done
check "the version is no older than the symbols, and is libtool's too" version_tells_the_symbols

# Most of that release's programs have regions.
check_profiler "a C program compiles against today's headers, and runs" c_runs $current
check_profiler "a C program built against the released headers runs" c_runs $released
check_profiler_with python3 "the report and the trace keep their fields" \
    keep_their_fields report trace
check_with "${CXX%% *}" "a C++ program built against the released headers runs" cxx_runs
check_profiler_with "${fc%% *}" "a program built against the released module runs" \
    fortran_runs
check_with python3 "wtime-info keeps its options and fields" info_is_as_released
check "wtime-run keeps its options" takes wtime-run -g -v --global --verbose

if [ -f "$libs/libwtime-mpi.so" ] && have "$mpiexec"; then
    check_profiler "an MPI program built against the released headers runs" mpi_runs
    check_profiler_with python3 "the merged report and trace keep their fields" \
        keep_their_fields merged-report merged-trace
    check_with python3 "wtime-sync keeps its options and fields" sync_is_as_released
    check_profiler_with python3 "wtime-run's report keeps its fields" job_report_is_as_released
    if [ -n "${WTIME_FC-}" ] && have "$mpifort"; then
        check_profiler "an MPI program built against the released module runs" mpi_fortran_runs
    else
        skip "an MPI program built against the released module runs" "there is no MPI for Fortran"
    fi
else
    skip "MPI programs and wtime-sync" "libwtime-mpi was not built, or mpiexec is missing"
fi
finish

#!/bin/sh
# installed.sh TARBALL: `make check-install`. Installs wtime as users do, and uses it while its
# source and build are out of reach: once from the tarball with all that the machine has but the
# autotools, and once from a git clone with nothing but the autotools and a C compiler, and
# without the profiler.
# shellcheck disable=SC2086,SC2154 # the variables come from make and the helpers
tarball=${1:?run this through make check-install}
here=$top_srcdir/test/install
# shellcheck source=test/tap.sh
. "$top_srcdir/test/tap.sh"
# shellcheck source=test/mpi/launch.sh
. "$top_srcdir/test/mpi/launch.sh"
# shellcheck source=test/install/wrappers.sh
. "$here/wrappers.sh"
# shellcheck source=test/manual/blocks.sh
. "$top_srcdir/test/manual/blocks.sh"
# shellcheck source=test/install/consumers.sh
. "$here/consumers.sh"
# shellcheck source=test/install/link_orders.sh
. "$here/link_orders.sh"
# shellcheck source=test/install/examples.sh
. "$here/examples.sh"

unset MAKEFLAGS MFLAGS MAKELEVEL CC CXX FC CFLAGS CXXFLAGS FCFLAGS CPPFLAGS LDFLAGS LIBS DESTDIR \
    LD_LIBRARY_PATH
failures=0

# Never the left side of `||`, where the shell would ignore the `set -e` of the check.
step() {
    check "$@"
    [ "$case_status" -eq 0 ] || failures=$((failures + 1))
}

# step_with 'TOOL...' NAME COMMAND...
step_with() {
    for tool in $1; do
        have "$tool" || {
            skip "$2" "$tool is not installed"
            return
        }
    done
    shift
    step "$@"
}

# path_without PATTERN...: prints a PATH that has every program but these.
path_without() (
    set +x
    cd "$(mktemp -d "$scratch/path.XXXXXX")" || exit
    IFS=:
    for folder in $PATH; do
        # A compiler cache would hide the compiler that it needs.
        case $folder in */ccache*) continue ;; esac
        ln -s "$folder"/* . 2>/dev/null || true
    done
    # shellcheck disable=SC2068 # they are patterns
    rm -f -- $@
    pwd
)

builds_from_the_tarball() {
    mkdir "$tree"
    tar -xzf "$tarball" -C "$tree" --strip-components=1
    cd "$tree"
    PATH=$(path_without 'auto*' 'aclocal*' 'libtool*' m4)
    have "$MPICC" || unset MPICC
    ./configure --prefix="$prefix"
    make -j2
}

builds_from_a_clone() {
    git clone "file://$top_srcdir" "$tree"
    cd "$tree"
    unset MPICC
    PATH=$(path_without '*mpi[cefr]*' '*fortran*' '*f77' '*f9[05]' 'flang*' '*++*' '*pkg*conf*')
    autoreconf -i
    mkdir build
    cd build
    ../configure --prefix="$prefix" --disable-static --disable-profiler CFLAGS=-O0 >summary
    [ "$(grep -Ec '^  (libwtime-mpi|Fortran|Check) +no' summary)" -eq 3 ]
    make -j2
}

files_in() {
    (cd "$1" && find . ! -type d | sort)
}

destdir_holds_everything() {
    make -C "$build" install DESTDIR="$stage"
    [ ! -e "$prefix" ]
    [ "$(files_in "$stage" | wc -l)" -eq "$(files_in "$stage$prefix" | wc -l)" ]
    status_is 1 grep -rlF "$stage" "$stage"
}

installs_what_it_staged() {
    make -C "$build" install
    [ "$(files_in "$prefix")" = "$(files_in "$stage$prefix")" ]
    status_is 1 grep -rlIF "$tree" "$prefix"
    readelf -d "$prefix"/bin/* "$prefix"/lib/*.so >dynamic
    status_is 1 grep -F "$tree" dynamic
}

installs_every_released_file() {
    files_in "$prefix" | sed 's/^..//' >installed
    status_is 1 grep -vxFf installed "$top_srcdir/test/release/files.txt"
}

uninstall_leaves_nothing() {
    make -C "$build" uninstall
    make -C "$build" uninstall DESTDIR="$stage"
    [ -z "$(find "$prefix" "$stage$prefix" ! -type d -o -name 'wtime*')" ]
}

# out_of_reach FUNCTION: calls it while the tree is gone.
out_of_reach() {
    mv "$tree" "$tree.gone"
    "$1"
    mv "$tree.gone" "$tree"
}

# The staged copy, while nothing is at the configured prefix, is an installation that was moved.
use_staged() {
    configured=$prefix prefix=$stage$prefix
    step "$from: the tools run from a moved copy" tools_run
    step "$from: a moved copy loads its own libraries" libraries_find_their_neighbours
    step_with pkg-config "$from: pkg-config --define-prefix uses a moved copy" \
        runs '--define-prefix wtime' cc "$here/clock.c"
    step_with cmake "$from: CMake uses a moved copy" cmake_consumers_run C ''
    prefix=$configured
}

use_clone() {
    step "clone: the tools run" tools_run
    step_with pkg-config "clone: C" runs wtime cc "$here/clock.c"
    step_with 'pkg-config c++' "clone: C++" runs wtime c++ -pthread "$top_srcdir/test/bindings/chrono.cpp"
    step_with cmake "clone: CMake refuses what is not there" cmake_refuses_what_is_not_there
}

use_tarball() {
    with_mpi="pkg-config $MPICC $mpiexec"
    step "tarball: the tools run" tools_run
    step_with "$MPICC gfortran" "tarball: every file of release 1.0 is there" \
        installs_every_released_file
    step_with "$with_mpi" "tarball: wtime-run, --global and wtime-sync under MPI" mpi_tools_run
    step_with pkg-config "tarball: C" runs wtime cc "$here/clock.c"
    step_with pkg-config "tarball: C, static" links_statically
    step_with pkg-config "tarball: C that declares wtime()" runs wtime cc "$here/declared.c"
    step_with 'pkg-config c++' "tarball: C++ that declares wtime()" runs wtime c++ -xc++ "$here/declared.c"
    step_with 'pkg-config gfortran' "tarball: Fortran's external wtime" \
        runs wtime-f77 gfortran "$here/declared.f90"
    step_with pkg-config "tarball: the NAS benchmarks' wtime, in C" runs wtime-nas cc "$here/nas.c"
    step_with pkg-config "tarball: the same without an underscore" \
        runs wtime-nas cc -Dwtime_=wtime "$here/nas.c"
    step_with 'pkg-config gfortran' "tarball: the NAS benchmarks' wtime, in Fortran" \
        runs wtime-nas gfortran "$here/nas.f90"
    step_with pkg-config "tarball: no other package has either" no_default_package_has_an_external_wtime
    step_with cmake "tarball: CMake refuses the two together" cmake_refuses_both_meanings_of_wtime
    step_with pkg-config "tarball: a program's own wtime() is kept" own_wtime_is_kept
    step_with pkg-config "tarball: no shared library exports wtime()" short_names_are_not_exported
    step_with 'pkg-config c++' "tarball: C++" runs wtime c++ -pthread "$top_srcdir/test/bindings/chrono.cpp"
    step_with 'pkg-config gfortran' "tarball: Fortran, which needs no MPI" fortran_needs_no_mpi
    step_with "$with_mpi" "tarball: C with MPI" runs_on_two_ranks wtime-mpi cc "$here/ranks.c"
    step_with "$with_mpi" "tarball: the drop-in, linked" drop_in_links
    step_with "$with_mpi gfortran $mpifort" "tarball: Fortran with MPI" \
        runs_on_two_ranks wtime-mpi-fortran $mpifort -DBINDING=2 "$top_srcdir/test/bindings/module_mpi.F90"
    step_with "$with_mpi cmake c++ gfortran $mpifort" "tarball: CMake, with every component" \
        cmake_consumers_run 'C;CXX;Fortran' 'fortran;preload;mpi;mpi_fortran'
    step_with "$with_mpi cmake" "tarball: the manual's CMake" cmake_of_the_manual_builds
    if have pkg-config && have "$MPICC" && have "$mpiexec"; then
        check_link_orders
    else
        skip "the drop-in in each order" "it needs pkg-config and MPI"
    fi
    check_examples
}

# life_of NAME BUILD-FOLDER TOOLS BUILDER
life_of() {
    from=$1 tree=$scratch/$1-tree prefix=$scratch/$1-prefix stage=$scratch/$1-stage
    build=$tree/$2
    case_status=skipped
    step_with "$3" "$from: builds" "$4"
    [ "$case_status" = 0 ] || return
    step "$from: DESTDIR holds everything" destdir_holds_everything
    out_of_reach use_staged
    step "$from: installs what it staged" installs_what_it_staged
    out_of_reach "use_$from"
    step "$from: uninstall leaves nothing" uninstall_leaves_nothing
}

life_of tarball . tar builds_from_the_tarball
if [ -e "$top_srcdir/.git" ]; then
    life_of clone build 'git autoreconf' builds_from_a_clone
else
    skip clone "the source is not a git checkout"
fi
finish
[ "$failures" -eq 0 ]

#!/bin/sh
# The code in the manual compiles without a warning, and the man pages' prototypes are the headers'.
#
# A block of C, C++ or Fortran is a whole program, which is also linked, or a fragment of definitions
# or of statements. A fragment gets our headers or our module. Whatever else it uses is declared in
# comments just above it: <!-- given: void kernel(void); --> or .\" given: integer :: comm
# Shell and build files are only parsed here. `make check-install` runs the programs.
# shellcheck disable=SC2086,SC2154 # flags are lists of words; the variables come from make and the helpers
# shellcheck source=test/tap.sh
. "${top_srcdir:?}/test/tap.sh"
# shellcheck source=test/mpi/launch.sh
. "$top_srcdir/test/mpi/launch.sh"
# shellcheck source=test/install/wrappers.sh
. "$top_srcdir/test/install/wrappers.sh"
# shellcheck source=test/manual/blocks.sh
. "$top_srcdir/test/manual/blocks.sh"
skip_if_sanitized "it runs no code"
libs=$top_builddir/.libs
[ -f "$libs/libwtime.so" ] || skip_all "no ELF shared library was built"
export MPICH_CC="$CC" OMPI_CC="$CC" MPICH_FC="${WTIME_FC-}" OMPI_FC="${WTIME_FC-}"

includes="-I$top_builddir -I$top_builddir/include -I$top_srcdir/include"
strict='-Wall -Wextra -Werror'
# A fragment may compute something and leave its use to the reader.
fragment="$strict -Wno-unused -Wno-unused-parameter -fsyntax-only"

mentions() {
    grep -Eiq "$1" "$block" "$given"
}

is_program() {
    mentions '^ *(int main *\(|program )'
}

links() {
    $compiler $includes $strict -pthread "$1" -L"$libs" -Wl,-rpath,"$libs" $mpi_libs $2 -lwtime -lm \
        -o program
}

our_headers() {
    echo '#define WTIME_PROFILE'
    echo '#include <stdio.h>'
    for header in "$top_srcdir"/include/wtime/*.h; do
        [ "${header##*/}" != mpi.h ] || [ -n "$mpi_libs" ] || continue
        echo "#include <wtime/${header##*/}>"
    done
    [ "$language" = c ] || echo '#include <wtime/chrono.hpp>'
}

c_compiles() {
    if is_program; then
        links "$block"
        return
    fi
    case $block in
    *-synopsis.*)
        $compiler $includes $fragment "$block"
        return
        ;;
    esac
    { our_headers && cat "$given" "$block"; } >"definitions.$language"
    {
        our_headers
        grep '^#include' "$block" || true
        echo 'int statements(void) {'
        cat "$given" "$block"
        echo 'return 0; }'
    } >"statements.$language"
    $compiler $includes $fragment "definitions.$language" ||
        $compiler $includes $fragment -pedantic-errors -Wno-uninitialized "statements.$language"
}

# A fragment may declare a variable where it first needs it, which Fortran does not allow.
fortran_compiles() {
    if is_program; then
        cp "$block" program.f90
        links program.f90 "${mpi_libs:+-lwtime-mpi-fortran -lwtime-mpi} -lwtime-fortran"
        return
    fi
    cat "$given" "$block" >lines
    {
        echo 'use wtime_mod'
        grep -i '^ *use ' lines || true
        echo 'implicit none'
        grep '::' lines || true
        grep -Eiv '^ *(use |implicit none)|::' lines
        echo end
    } >fragment.f90
    $compiler $includes $fragment fragment.f90
}

meson_parses() {
    mkdir "$name"
    { echo "project('shown')" && echo 'if false' && cat "$block" && echo endif; } >"$name/meson.build"
    meson setup "$name/build" "$name"
}

# The manual's Tcl is a module file.
tcl_runs() {
    { echo 'proc prepend-path {name folder} {}' && cat "$block"; } >module.tcl
    tclsh module.tcl
}

# The body of a function that is never called is parsed, but not run.
cmake_parses() {
    { echo 'function(shown)' && cat "$block" && echo 'endfunction()'; } >script.cmake
    cmake -P script.cmake
}

make_parses() {
    { cat "$block" && echo 'parsed:'; } | MAKEFLAGS='' make -f - parsed
}

m4_parses() {
    { echo 'changequote([, ])' && cat "$block"; } | m4 >/dev/null
}

# check_compiled COMPILER MPI-COMPILER FUNCTION
check_compiled() {
    compiler=$1 mpi_libs=
    if mentions 'wtime_mpi|mpif?\.h|use +mpi|MPI_(Init|Comm|Barrier|Send|Recv|Allreduce|Bcast)'; then
        compiler=$2 mpi_libs=-lwtime-mpi
    fi
    if [ -n "$mpi_libs" ] && [ ! -f "$libs/libwtime-mpi.so" ]; then
        skip "$name" "this build has no MPI"
    elif is_program && mentions 'wtime(_|/|_mpi_)(region|profile|trace)'; then
        check_profiler "$name" "$3"
    else
        check_with "${compiler%% *}" "$name" "$3"
    fi
}

finds_each_kind() {
    extract_code
    ls blocks/README.md-*.c blocks/doc_*.md-*.cpp blocks/doc_*.md-*.fortran \
        blocks/doc_man_wtime.3-synopsis.c blocks/doc_man_wtime_mod.3-*.fortran
}

# Code within a sentence cannot be compiled, but the functions that it calls must exist.
named_functions_exist() {
    documents | while read -r document; do
        grep -oE '`wtime_[a-z0-9_]+\([^0-9]|^\.Fn wtime_[a-z0-9_]+' "$document" || true
    done | grep -oE 'wtime_[a-z0-9_]+' | sort -u >named
    grep -x wtime_now named
    grep -rhowE 'wtime_[a-z0-9_]+' "$top_srcdir/include" "$top_srcdir/src/bindings/fortran" \
        --include='*.h' --include='*.hpp' --include='*.[fF]90' >existing
    status_is 1 grep -vxFf existing named
}

check "the manual's blocks are found" finds_each_kind
check "the functions that its sentences name exist" named_functions_exist
for block in blocks/*; do
    language=${block##*.} given=${block%.*}.given name=${block#blocks/}
    case $language in
    c) check_compiled "$CC" "$MPICC" c_compiles ;;
    cpp) check_compiled "$CXX" "$mpicxx -DOMPI_SKIP_MPICXX" c_compiles ;;
    fortran)
        if [ -n "${WTIME_FC-}" ]; then
            check_compiled "$WTIME_FC" "$mpifort" fortran_compiles
        else
            skip "$name" "this build has no Fortran"
        fi
        ;;
    sh) check "$name" sh -n "$block" ;;
    cmake) check_with cmake "$name" cmake_parses ;;
    meson) check_with meson "$name" meson_parses ;;
    tcl) check_with tclsh "$name" tcl_runs ;;
    make) check "$name" make_parses ;;
    m4) check_with m4 "$name" m4_parses ;;
    json) check_with python3 "$name" python3 -m json.tool "$block" ;;
    given | text | console) ;;
    *) skip "$name" "nothing here reads $language" ;;
    esac
done
finish

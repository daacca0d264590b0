#!/bin/sh
# The shared libraries against the checked-in baselines, which are for x86-64 and Open MPI.
# shellcheck source=test/tap.sh
. "${top_srcdir:?}/test/tap.sh"
libs=$top_builddir/.libs
[ -f "$libs/libwtime.so" ] || skip_all "no ELF shared library was built"
skip_if_sanitized "a sanitizer adds symbols"

exports_only_versioned_functions() {
    nm -D --defined-only --with-symbol-versions "$libs/$1.so" >symbols
    grep ' T wtime_' symbols
    status_is 1 grep -vE -e ' T wtime_[a-z0-9_]+@@WTIME_[0-9.]+$' \
        -e ' T wtimep_[a-z0-9_]+@@WTIME_PRIVATE$' -e ' A WTIME_[0-9.@A-Z_]+$' symbols
    # A released node is closed.
    sed -n "s/.* T \\(.*@@WTIME_1\\.0\\)\$/$1 \\1/p" symbols >first_node
    status_is 1 grep -vxFf "$top_srcdir/test/release/symbols.txt" first_node
}

cp "$top_srcdir/test/abi/private.supp" suppressions
[ "${PROFILER:?}" = yes ] ||
    printf '[suppress_function]\n  name_regexp = ^wtime_(mpi_)?(region|profile|trace)_\n' >>suppressions

# compare LIBRARY
compare() {
    if [ "$(uname -m)" != x86_64 ]; then
        skip "$1 matches its baseline" "the baseline is for x86-64"
    elif ! readelf -S "$libs/$1.so" 2>/dev/null | grep -q debug_info; then
        skip "$1 matches its baseline" "it was not built, or not with -g"
    else
        check_with abidiff "$1 matches its baseline" abidiff --headers-dir2 "$top_srcdir/include" \
            --drop-private-types --exported-interfaces-only \
            --suppressions suppressions "$top_srcdir/test/abi/$1.abi" "$libs/$1.so"
    fi
}

check "libwtime exports only versioned functions" exports_only_versioned_functions libwtime
compare libwtime
compare libwtime-preload
if [ -f "$libs/libwtime-mpi.so" ]; then
    check "libwtime-mpi exports only versioned functions" \
        exports_only_versioned_functions libwtime-mpi
fi
if readelf -d "$libs/libwtime-mpi.so" 2>/dev/null | grep -q 'libmpi\.so\.40'; then
    compare libwtime-mpi
else
    skip "libwtime-mpi matches its baseline" "it was not built for Open MPI"
fi
finish

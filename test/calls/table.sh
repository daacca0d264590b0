#!/bin/sh
# The table of wrapped calls, held against the mpi.h of each MPI.
# shellcheck source=test/tap.sh
. "${top_srcdir:?}/test/tap.sh"
# shellcheck source=test/mpi/launch.sh
. "$top_srcdir/test/mpi/launch.sh"
here=$top_srcdir/test/calls
library=$top_builddir/.libs/libwtime-global.so
[ -f "$library" ] || skip_all "wtime-run was not built"

each_is_wrapped_or_local() {
    echo '#include <mpi.h>' >header.c
    $mpicc -E header.c | grep -oE '\bPMPI_[A-Z][a-z0-9_]* *\(' | sed 's/^PMPI_//; s/ *($//' |
        sort -u >declared
    [ "$(wc -l <declared)" -gt 300 ]
    nm -D --defined-only "$library" >symbols
    sed -n 's/.* MPI_//p' symbols | sort >plain
    sed -n 's/.* PMPI_//p' symbols | sort | comm -12 - plain >wrapped
    sed '/^#/d; s/.*/(&)(_c)?/' "$here/local.txt" >patterns
    comm -23 declared wrapped >others
    status_is 1 grep -vxEf patterns others
}

signatures_match() {
    $CC -std=gnu11 -E -P -I"$top_builddir/include" -I"$top_srcdir/include" -I"$top_srcdir/src" \
        -x c "$here/signatures.txt" >all
    tr ';' '\n' <all | sed -n 's/^ *ROW(.*/&;/p' >rows
    echo '#include <mpi.h>' >header.c
    $mpicc -E header.c | grep -oE '\bPMPI_[A-Z][a-z0-9_]*' | sed 's/^P/ROW(/; s/$/,/' >declared
    grep -Ff declared rows | grep -vF MPI_Buffer_flush, >rows.inc
    [ "$(wc -l <rows.inc)" -gt 150 ]
    # shellcheck disable=SC2046 # a list of flags
    $CXX -std=c++17 -fsyntax-only -DOMPI_SKIP_MPICXX -I. \
        $($mpicc -show | tr ' ' '\n' | grep '^-I') "$here/signatures.cc"
}

only_the_mpis_own_functions_are_found() {
    $mpicc -o newer "$here/newer.c" -ldl
    launch 1 "$top_builddir/wtime-run" --global ./newer
}

test_mpi() {
    check "$mpi: every function is wrapped, or listed as local" each_is_wrapped_or_local
    check_with "${CXX%% *}" "$mpi: the table's signatures are those of mpi.h" signatures_match
    case $CFLAGS in *-fsanitize=*) return ;; esac
    check "$mpi: a program finds only the functions that its MPI has" only_the_mpis_own_functions_are_found
}

each_mpi test_mpi
finish

#!/bin/sh
# What the wrappers save of the calls in which a real job hangs.
# shellcheck disable=SC2086 # $mpicc is a list of words
# shellcheck source=test/tap.sh
. "${top_srcdir:?}/test/tap.sh"
# shellcheck source=test/mpi/launch.sh
. "$top_srcdir/test/mpi/launch.sh"
# shellcheck source=profiler/test/report/subject.sh
. "$top_srcdir/profiler/test/report/subject.sh"
source=$top_srcdir/profiler/test/format/open_calls.c

have python3 || skip_all "python3 is not installed"
skip_if_sanitized "a sanitizer has signal handlers of its own"
grep -q '^S\["LIBDW_TRUE"\]=""' "$top_builddir/config.status" || skip_all "there is no libdw"
export MPICH_CC="$CC" OMPI_CC="$CC"

line_of() {
    grep -n "/\* $1 \*/" "$source" | cut -d: -f1
}

has_lines_and_world_ranks() {
    $mpicc -g -o program "$source"
    timeout 300 "$mpiexec" -n 2 "$top_builddir/wtime-run" --report=r.json ./program && false
    await test -s r.json
    "$top_builddir/wtime-report" --report=both.json r.json.records
    holds both.json "[(c['function'], c['line'], c['polling'], c['peer'], c['waits_for'])
        for c in j['open_calls']] == [
        ('MPI_Recv', $(line_of blocked), False, 0, [dict(rank=1, tag=5)]),
        ('MPI_Test', $(line_of polling), True, None, [dict(rank=0, tag=4711)])]"
}

collective_has_its_members() {
    $mpicc -g -o program "$source"
    timeout 300 "$mpiexec" -n 3 "$top_builddir/wtime-run" --report=r.json ./program && false
    await test -s r.json
    "$top_builddir/wtime-report" --report=all.json r.json.records
    holds all.json "[(c['rank'], c['waits_for']) for c in j['open_calls']
        if c['function'] == 'MPI_Barrier'] == [(2, [dict(rank=1, tag=None)])]"
}

test_mpi() {
    check "$mpi: an open collective has its members" in_new_folder collective_has_its_members
    check "$mpi: open calls have their lines and world ranks" in_new_folder has_lines_and_world_ranks
}

each_mpi test_mpi
finish

#!/bin/sh
# The ABI table against each real MPI, against their relatives, against an MPI that has an ABI of its
# own, and against the stub of a serial build.
# shellcheck disable=SC2086 # flags are lists of words
# shellcheck source=test/tap.sh
. "${top_srcdir:?}/test/tap.sh"
# shellcheck source=test/mpi/launch.sh
. "$top_srcdir/test/mpi/launch.sh"
here=$top_srcdir/test/mpi
run=$top_builddir/wtime-run
includes="-I$top_builddir/include -I$top_builddir/src -I$top_srcdir/include -I$top_srcdir/src"

[ -x "$run" ] || skip_all "wtime-run was not built"
skip_if_sanitized "it builds libraries of its own, which are not sanitized"

constants_match() {
    $mpicc $includes -I"$top_srcdir/test" -o abi "$here/abi.c" -ldl
    ./abi >out || { cat out && false; }
    case $mpi in
    mpich) grep -x '# ABI: MPICH' out ;;
    openmpi) grep -x '# ABI: Open MPI' out ;;
    standard) grep -x '# ABI: MPI 5 standard' out ;;
    esac
}

# As if libwtime-mpi had been built for each ABI in turn.
only_its_own_abi_compiles() {
    for abi in 1:mpich 2:openmpi 3:standard; do
        if $mpicc -fsyntax-only $includes -DWTIME_MPI_ABI_="${abi%:*}" \
            "$top_srcdir/doc/examples/collective.c" 2>err; then
            [ "${abi#*:}" = "$mpi" ]
        else
            [ "${abi#*:}" != "$mpi" ]
            grep 'built for another MPI' err
        fi
    done
}

# The flags must not bring our MPI's header in ahead of the wrapper's own.
pkg_config_flags_leave_the_choice_to_the_wrapper() {
    flags=$(sed -n "s|\${includedir}|$top_builddir/include|g; s/^Cflags: //p" "$top_builddir/wtime-mpi.pc")
    echo '#include <wtime/mpi.h>' >user.c
    $CC -fsyntax-only -I"$top_srcdir/include" $flags user.c
    if $mpicc -fsyntax-only -I"$top_srcdir/include" $flags user.c; then
        [ "$mpi" = "$(abi_of "$MPICC")" ]
    else
        [ "$mpi" != "$(abi_of "$MPICC")" ]
    fi
}

# The mock comes ahead of the real MPI, on which it depends.
relative_is_global() {
    $mpicc -shared -fPIC -Wl,--no-as-needed -o librelative.so "$here/relative_mpi.c"
    $mpicc -o relative "$here/relative_user.c" "$scratch/librelative.so"
    launch 1 ./relative | grep 'Fortran 0'
    launch 1 "$run" --global ./relative | grep -x 'C 1, Fortran 1'
}

stub_is_left_alone() {
    "$run" "$1" sh -c './serial && true' >out 2>err
    cmp plain out
    [ ! -s err ]
}

# stub_just_runs COMPILER: an MPI's wrapper also links the real MPI, behind the stub.
stub_just_runs() {
    $CC -shared -fPIC -DLIBRARY -o libstub.so "$here/stub_mpi.c"
    $1 -Wl,--no-as-needed -o serial "$here/stub_mpi.c" "$scratch/libstub.so"
    ./serial >plain
    grep -x 'MPI_Finalize' plain
    stub_is_left_alone --global
    stub_is_left_alone --harmonize
    [ "${PROFILER:?}" = yes ] || return 0
    stub_is_left_alone --report=r.json
    "$run" --report=r.json ./serial 2>err
    grep '^wtime: .* no effect' err
    [ ! -e r.json ]
}

test_mpi() {
    [ "$mpi" != other ] || return 0
    check "$mpi: the written constants are those of mpi.h" constants_match
    check "$mpi: a relative with another name, layout and Fortran key works" relative_is_global
    check "$mpi: a stub that is linked ahead of it just runs" stub_just_runs "$mpicc"
    check "$mpi: a program for another ABI than libwtime-mpi's is stopped" only_its_own_abi_compiles
    if [ -f "$top_builddir/wtime-mpi.pc" ]; then
        check "$mpi: likewise with pkg-config" pkg_config_flags_leave_the_choice_to_the_wrapper
    fi
}

build_acme() {
    mkdir -p acme tree/.libs
    cp "$here/acme_mpi.h" acme/mpi.h
    $CC -E -P -Iacme $includes -xc acme/mpi.h | grep -o 'PMPI_[A-Za-z_]*' >names
    printf '%s\n' PMPI_Get_version MPI_Init MPI_Finalize >>names
    sed 's/.*/__attribute__((weak)) int &() { return 0; }/' names >rest.c
    $CC $includes -shared -fPIC -o acme/libacme.so "$here/acme_mpi.c" rest.c
    cat >program.c <<'END'
#include <mpi.h>
#include <stdio.h>
int MPI_Init(int *, char ***), MPI_Finalize(void);
int main(void)
{
    int *is_global, found;
    MPI_Init(NULL, NULL);
    MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_WTIME_IS_GLOBAL, &is_global, &found);
    printf("global %d\n", *is_global);
    return MPI_Finalize();
}
END
    $CC $includes -o program program.c $acme
    ./program | grep -x 'global 0'
}

is_refused_by_name() {
    status_is 125 "$run" --global ./program >out 2>err
    grep 'libacme.so (MPICH Version: Acme 1.0) has an ABI .* MPICC=' err
    [ ! -s out ]
}

works_once_configured() {
    cp "$run" tree
    cp "$top_builddir/.libs/libwtime-global.so" "$top_builddir"/.libs/libwtime.so.* tree/.libs
    $CC $includes -shared -fPIC -o tree/.libs/libwtime-global-mpi.so \
        "$top_srcdir/src/preload/configured.c" "$top_srcdir/src/mpi/abi_header.c" $acme
    tree/wtime-run --global ./program | grep -x 'global 1'
}

each_mpi test_mpi
check "a serial program with a stub of MPI just runs" stub_just_runs "$CC"
acme="-Iacme -Lacme -Wl,-rpath,$scratch/acme -lacme"
check "an MPI with an ABI of its own builds" build_acme
check "it is refused by name" is_refused_by_name
check "it works once configure was given its MPICC" works_once_configured
finish

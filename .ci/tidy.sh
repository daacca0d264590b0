#!/bin/sh
# tidy.sh [FILE...]: clang-tidy on those, or on every C and C++ file, tests too. It needs the
# headers that configure wrote in build/, or in the folder $BUILD.
set -eu
build=${BUILD:-build}
mpi=$(pkg-config --cflags-only-I ompi-c | sed 's/-I/-isystem /g')

flags_for() {
    case $1 in
    *windows.c) echo --target=x86_64-w64-mingw32 ;;
    */signatures.cc) echo "$mpi" -DOMPI_SKIP_MPICXX -std=c++17 ;;
    # The analyser would follow the same hooks through each of 300 wrappers, for minutes.
    */wrappers.c) echo -Xclang -analyzer-config -Xclang max-nodes=5000 ;;
    # Its wtime.h is that of the two files, which has both headers.
    test/embed/acme.c) echo -include wtime/info.h ;;
    test/cross/*) echo -Itest/cross/fake ;;
    *) echo "$mpi" -DBINDIR='""' -DLIBDIR='""' -DOMPI_SKIP_MPICXX ;;
    esac
}

status=0
# shellcheck disable=SC2046 # no name holds a space
[ $# -gt 0 ] || set -- $(git ls-files '*.c' '*.cc' '*.cpp')
for file; do
    # Its system headers are not on Debian; the cross matrix compiles it.
    [ "$file" != src/usage/elapsed_bsd.c ] || continue
    # These compile only inside Open MPI, which make check-openmpi does.
    [ "${file%/*}" != src/bindings/openmpi ] || continue
    # shellcheck disable=SC2046 # a list of flags
    said=$(clang-tidy --quiet "$file" -- -Iinclude -Isrc -Iprofiler -Itest -Iprofiler/test -I"$build/include" \
        -I"$build/src" $(flags_for "$file") 2>&1) || {
        echo "$said"
        status=1
    }
done
exit $status

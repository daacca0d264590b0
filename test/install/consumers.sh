# shellcheck shell=sh disable=SC2046,SC2086,SC2154 # flags are lists of words; see installed.sh
# Sourced by installed.sh: what users do with the wtime in $prefix.

# flags_of [OPTION...] PACKAGE...
flags_of() {
    PKG_CONFIG_PATH=$prefix/lib/pkgconfig pkg-config --cflags --libs "$@"
}

# build PACKAGE COMPILER ARGUMENT...: makes ./program.
build() {
    package=$1
    shift
    rm -f program
    "$@" -o program $(flags_of $package) -Wl,-rpath,"$prefix/lib"
}

runs() {
    build "$@"
    ./program
}

runs_on_two_ranks() {
    build "$@"
    launch 2 ./program
}

links_statically() {
    runs '--static wtime' cc -static "$here/clock.c"
}

# The program's own is in its source, in a shared library, or after our flags. wtick() is ours.
own_wtime_is_kept() {
    echo 'double wtime(void) { return -1; }' >own.c
    runs wtime cc -DOWN_WTIME "$here/declared.c" own.c
    cc -shared -fPIC own.c -o libown.so
    runs wtime cc -DOWN_WTIME "$here/declared.c" "$PWD/libown.so"
    cc -DOWN_WTIME "$here/declared.c" $(flags_of wtime) own.c -Wl,-rpath,"$prefix/lib" -o program
    ./program
}

# The symbol wtime_ has two meanings, and the wrong one would time everything as 0.
no_default_package_has_an_external_wtime() {
    for package in "$prefix"/lib/pkgconfig/*.pc; do
        case $package in */wtime-nas.pc | */wtime-f77.pc) continue ;; esac
        status_is 1 build "$(basename "$package" .pc)" cc "$here/nas.c" 2>said
        grep "undefined.*wtime_\\>" said
    done
}

# ./program is a user's shared library here.
short_names_are_not_exported() {
    build wtime cc -shared -fPIC -Wl,--no-undefined "$here/declared.c"
    nm -D program "$prefix"/lib/*.so >symbols
    grep ' wtime_seconds' symbols
    status_is 1 grep -E ' (wtime|wtick)_?(@|$)' symbols
}

fortran_needs_no_mpi() {
    runs wtime-fortran gfortran -Wl,--no-as-needed "$top_srcdir/test/bindings/module.f90"
    ldd program >libraries
    grep libwtime-fortran libraries
    status_is 1 grep 'lib[a-z-]*mpi' libraries
}

# on_wtime COMMAND...: its MPI_Wtime is ours, on both ranks.
on_wtime() {
    launch 2 env WTIME_VERBOSE=1 "$@" 2>said
    [ "$(grep -c 'MPI_Wtime ran on' said)" -eq 2 ]
}

drop_in_links() {
    build wtime-preload $MPICC "$here/unaware.c"
    on_wtime ./program
}

tools_run() {
    "$prefix/bin/wtime-info"
    "$prefix/bin/wtime-run" cat /proc/self/maps >maps
    grep -F "$prefix/lib/libwtime-preload.so" maps
    grep -F "$prefix/lib/libwtime.so" maps
}

# A file in the configured place, as if another version had been installed there, is not loaded.
libraries_find_their_neighbours() {
    mkdir -p "$configured/lib"
    : >"$configured/lib/libwtime.so.1"
    status=0
    ldd "$prefix"/lib/*.so "$prefix"/bin/* >libraries || status=$?
    rm -r "$configured"
    [ $status -eq 0 ]
    grep "libwtime.so.1 => $prefix/" libraries
    [ "$(grep -c 'libwtime.*=>' libraries)" -eq "$(grep -c "libwtime.*=> $prefix/" libraries)" ]
}

mpi_tools_run() {
    $MPICC "$here/unaware.c" -o unaware
    on_wtime "$prefix/bin/wtime-run" ./unaware
    launch 2 "$prefix/bin/wtime-run" --global --verbose ./unaware 2>said
    grep 'MPI_WTIME_IS_GLOBAL is 1' said
    launch 2 "$prefix/bin/wtime-sync"
}

# configure_consumer LANGUAGES COMPONENTS [OPTION...]
configure_consumer() {
    languages=$1 components=$2
    shift 2
    cmake -S "$here" -B "cmake-$cases" -DCMAKE_PREFIX_PATH="$prefix" -DLANGUAGES="$languages" \
        -DCOMPONENTS="$components" -DVERSION=1.0 -DMPI_Fortran_COMPILER="$(command -v $mpifort)" "$@"
}

cmake_consumers_run() {
    configure_consumer "$@"
    cd "cmake-$cases" || return
    make -j2
    ./clock
    ./declared
    ./nas
    ./nas_plain
    case $1 in *Fortran*) ./declared_fortran ;; esac
    case $1 in *Fortran*) ./nas_fortran ;; esac
    case $1 in *CXX*) ./declared_cxx ;; esac
    case $1 in *CXX*) ./chrono ;; esac
    case $2 in fortran*) ./module ;; esac
    case $2 in *mpi*) launch 2 ./ranks ;; esac
    case $2 in *mpi*) on_wtime ./unaware ;; esac
    case $2 in *mpi_fortran*) launch 2 ./module_mpi ;; esac
}

# Each block that finds wtime becomes a project, whose program is the target that the block links.
cmake_of_the_manual_builds() {
    mkdir manual
    cd manual || return
    extract_code
    grep -l 'find_package(wtime' blocks/*.cmake >found
    while read -r block; do
        mkdir "$block.project"
        {
            echo 'cmake_minimum_required(VERSION 3.13)'
            echo 'project(manual C)'
            echo 'find_package(MPI REQUIRED)'
            sed -n "s|^target_link_libraries(\([^ ]*\).*|add_executable(\1 $here/unaware.c)|p" "$block"
            cat "$block"
        } >"$block.project/CMakeLists.txt"
        cmake -S "$block.project" -B "$block.build" -DCMAKE_PREFIX_PATH="$prefix" \
            -DMPI_C_COMPILER="$(command -v "$MPICC")"
        make -C "$block.build"
    done <found
}

cmake_refuses_both_meanings_of_wtime() {
    status_is 1 configure_consumer C 'nas;f77' -DALSO_LINK=wtime::f77 2>said
    grep WTIME_EXTERNAL said
}

cmake_refuses_what_is_not_there() {
    status_is 1 configure_consumer C mpi 2>said
    grep "no component 'mpi'" said
    for version in 0.9 1.99 2; do
        status_is 1 configure_consumer C '' -DVERSION=$version 2>said
        grep 'requested version' said
    done
}

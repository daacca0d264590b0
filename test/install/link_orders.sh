# shellcheck shell=sh disable=SC2046,SC2086,SC2154 # flags are lists of words; see installed.sh
# Sourced by installed.sh: the drop-in takes effect wherever it stands on a link line. In these
# programs only a shared library calls MPI_Wtime.

# With this origin, app.c can tell our clock from the MPI library's.
launch_app() {
    WTIME_ORIGIN=boot launch "$@"
}

# It is on our clock, and nothing is said.
app_is_on_wtime() {
    launch_app 1 "$@" 2>said
    status_is 1 grep ^wtime said
}

# link_app ARGUMENT...: with no compiler wrapper, which would add the MPI library at the end.
link_app() {
    cc -Wl,--as-needed -L. -Wl,-rpath,"$PWD:$prefix/lib" "$@" -o app
}

prepare_link_orders() {
    $MPICC -c "$here/link_orders/app.c"
    $MPICC -shared -fPIC "$here/link_orders/solver.c" -o libsolver.so
    $MPICC -shared -fPIC "$here/link_orders/solver.c" $drop_in -Wl,-rpath,"$prefix/lib" \
        -o libsolver_with_drop_in.so
    $MPICC app.o -L. -Wl,-rpath,"$PWD" -lsolver -o app
    status_is 1 launch_app 1 ./app
}

# takes_effect ARGUMENT...
takes_effect() {
    link_app "$@"
    app_is_on_wtime ./app
}

# The program's own MPI_Wtime must lead to wtime-run's library, which alone reports in this way.
gives_way_to_wtime_run() {
    link_app app.o -lsolver $mpi_libs $drop_in
    launch_app 1 "$prefix/bin/wtime-run" --global --verbose ./app 2>said
    grep 'MPI_Wtime ran on' said
}

lost_drop_in_is_named_once() {
    link_app app.o $mpi_libs -lsolver_with_drop_in
    status_is 1 launch_app 2 ./app 2>said
    [ "$(grep -c "MPI_Wtime is still the MPI library's" said)" -eq 1 ]
    app_is_on_wtime "$prefix/bin/wtime-run" ./app
}

static_program_has_the_drop_in() {
    echo 'double MPI_Wtime(void); int main(void) { return MPI_Wtime() <= 0; }' >static.c
    runs '--static wtime-preload' cc -static static.c
}

cmake_orders_take_effect() {
    cmake -S "$here/link_orders" -B orders -DCMAKE_PREFIX_PATH="$prefix" \
        -DMPI_C_COMPILER="$(command -v "$MPICC")"
    make -C orders -j2
    for app in orders/app_*; do
        app_is_on_wtime "$app"
    done
}

check_link_orders() {
    drop_in=$(flags_of wtime-preload) mpi_libs=$(flags_of wtime-mpi)
    step "without the drop-in, the program is on MPI's clock" prepare_link_orders
    step "the drop-in before the object files" takes_effect $drop_in app.o -lsolver $mpi_libs
    step "the drop-in before its caller" takes_effect app.o $drop_in -lsolver $mpi_libs
    step "the drop-in in a library, and twice in the program" \
        takes_effect app.o $mpi_libs -lsolver_with_drop_in $drop_in $drop_in
    for packages in 'wtime-mpi wtime-preload' 'wtime-preload wtime-mpi wtime'; do
        step "pkg-config --libs $packages" takes_effect app.o -lsolver $(flags_of $packages)
    done
    for linker in bfd gold lld; do
        step_with ld.$linker "the drop-in after MPI, with ld.$linker" \
            takes_effect -fuse-ld=$linker -Wl,--gc-sections app.o $mpi_libs -lsolver $drop_in
    done
    step "a linked drop-in gives way to wtime-run --global" gives_way_to_wtime_run
    step "a drop-in that only a library has is named once" lost_drop_in_is_named_once
    step "the drop-in in a static program" static_program_has_the_drop_in
    step_with cmake "the drop-in in each order of CMake targets" cmake_orders_take_effect
}

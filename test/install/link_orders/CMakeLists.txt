# Programs that name the drop-in at each place among their libraries.
cmake_minimum_required(VERSION 3.13)
project(link_orders C)

find_package(MPI REQUIRED)
find_package(wtime REQUIRED COMPONENTS preload mpi)
find_package(PkgConfig REQUIRED)
pkg_check_modules(DROP_IN REQUIRED IMPORTED_TARGET wtime-preload)
add_link_options(-Wl,--as-needed)

add_library(solver SHARED solver.c)
target_link_libraries(solver PRIVATE MPI::MPI_C)
add_library(static_solver STATIC solver.c)
target_link_libraries(static_solver PRIVATE MPI::MPI_C wtime::preload)
add_library(public_solver SHARED solver.c)
target_link_libraries(public_solver PUBLIC MPI::MPI_C wtime::preload)

function(app name)
  add_executable(app_${name} app.c)
  target_link_libraries(app_${name} PRIVATE ${ARGN})
endfunction()

app(first wtime::preload solver MPI::MPI_C)
app(last MPI::MPI_C solver wtime::preload)
app(after_wtime_mpi solver wtime::mpi wtime::preload)
app(through_static MPI::MPI_C static_solver)
app(through_shared MPI::MPI_C public_solver)
app(through_pkg_config MPI::MPI_C solver PkgConfig::DROP_IN)

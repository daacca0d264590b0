# The procedures of wtime_mod that need the profiler.
libwtime_fortran_la_SOURCES += profiler/regions/fortran/regions.f90
libwtime_mpi_fortran_la_SOURCES += profiler/regions/fortran/regions_mpi.f90

# A submodule needs the module file of its parent.
profiler/regions/fortran/regions.lo: wtime_mod.mod src/bindings/fortran/wtime_mod.lo
profiler/regions/fortran/regions_mpi.lo: src/bindings/fortran/wtime_mpi.lo

! An MPI program that knows nothing of wtime, in each of the three Fortran bindings.
program dropin
#if defined(USE_MPI_F08)
    use mpi_f08
#elif defined(USE_MPI)
    use mpi
#endif
    implicit none
#if defined(MPIF_H)
    include 'mpif.h'
#endif
    integer :: error

    call MPI_Init(error)
    print '(4(f0.3, 1x))', MPI_Wtime(), PMPI_Wtime(), MPI_Wtick(), PMPI_Wtick()
    call MPI_Finalize(error)
end program

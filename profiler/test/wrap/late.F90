! The planted delay of programs.c, through the binding that BINDING numbers: mpif.h, use mpi, mpi_f08.
program late
#if BINDING == 2
  use mpi
#elif BINDING == 3
  use mpi_f08
#endif
  use, intrinsic :: iso_c_binding
  implicit none
#if BINDING == 1
  include 'mpif.h'
#endif
  interface
    subroutine usleep(microseconds) bind(c)
      import
      integer(c_int), value :: microseconds
    end subroutine
  end interface
  integer :: rank, ranks, other, error
  double precision :: from(128) = 0, to(128)

  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks, error)
  if (rank /= ranks - 1) then
    call MPI_Send(from, 0, MPI_INTEGER, ranks - 1, 0, MPI_COMM_WORLD, error)
  else
    do other = 0, ranks - 2
      call MPI_Recv(to, 0, MPI_INTEGER, other, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE, error)
    end do
    call usleep(200000)
  end if
  call MPI_Allreduce(from, to, 128, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD, error)
  call MPI_Allreduce(from, to, 1, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD, error)
  call MPI_Barrier(MPI_COMM_SELF, error) ! it has no buffer, so mpi_f08 takes another way to C
  call MPI_Finalize(error)
end program

! global.c, through the binding that BINDING numbers: mpif.h, use mpi, use mpi_f08.
program global
#if BINDING == 2
  use mpi
#elif BINDING == 3
  use mpi_f08
#endif
  implicit none
#if BINDING == 1
  include 'mpif.h'
#endif
  integer :: rank, provided, error
  integer(kind=MPI_ADDRESS_KIND) :: is_global, tag_limit
  logical :: found
  double precision :: mine(2), most(2)

  if (command_argument_count() > 0) then
    call MPI_Init_thread(MPI_THREAD_FUNNELED, provided, error)
  else
    call MPI_Init(error)
  end if
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  call MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, tag_limit, found, error)
#if BINDING == 3
  call MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_WTIME_IS_GLOBAL, is_global, found)
#else
  call MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_WTIME_IS_GLOBAL, is_global, found, error)
#endif
#if BINDING == 1
  call MPI_Attr_get(MPI_COMM_WORLD, MPI_WTIME_IS_GLOBAL, provided, found, error)
  if (provided /= is_global) error stop 'MPI_Attr_get differs'
#endif
  mine = [1, -1] * MPI_Wtime()
  call MPI_Allreduce(mine, most, 2, MPI_DOUBLE_PRECISION, MPI_MAX, MPI_COMM_WORLD, error)
  call MPI_Finalize(error)
  if (.not. found .or. tag_limit < 32767 .or. sum(most) > 300) error stop 'not on one clock'
  if (rank == 0) print '(a, i0)', 'global ', is_global
end program

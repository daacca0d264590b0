! global.c on two ranks, through the binding that BINDING numbers: mpif.h, use mpi, use mpi_f08.
! Given an argument, it also does what global_resync.c does, and prints "kept" if all is well.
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
  interface
    subroutine skew_leap() bind(c)
    end subroutine
  end interface
  integer :: rank, provided, error, i
  integer(kind=MPI_ADDRESS_KIND) :: is_global, tag_limit
  logical :: found
  double precision :: sent, mine(1), most(1)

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
  mine = -1e9
  do i = 1, 20
    if (mod(i, 2) == rank) then
      sent = MPI_Wtime()
      call MPI_Send(sent, 1, MPI_DOUBLE_PRECISION, 1 - rank, 0, MPI_COMM_WORLD, error)
    else
      call MPI_Recv(sent, 1, MPI_DOUBLE_PRECISION, 1 - rank, 0, MPI_COMM_WORLD, &
                    MPI_STATUS_IGNORE, error)
      mine = max(mine, sent - MPI_Wtime())
    end if
  end do
  call MPI_Allreduce(mine, most, 1, MPI_DOUBLE_PRECISION, MPI_MAX, MPI_COMM_WORLD, error)
  if (command_argument_count() > 0) call leap_until_kept()
  call MPI_Finalize(error)
  if (.not. found .or. tag_limit < 32767) error stop 'an attribute is wrong'
  if (rank == 0) print '(a, i0, 1x, i0)', 'global ', is_global, nint(most(1) * 1e9, 8)
contains
  subroutine leap_until_kept()
    double precision :: now(2), latest(2)

    do i = 1, 1000
      call skew_leap()
      call MPI_Barrier(MPI_COMM_WORLD, error)
      now(1) = MPI_Wtime()
      now(2) = -now(1)
      call MPI_Allreduce(now, latest, 2, MPI_DOUBLE_PRECISION, MPI_MAX, MPI_COMM_WORLD, error)
      if (sum(latest) < 50) exit
    end do
    if (rank == 0 .and. sum(latest) < 50) print '(a)', 'kept'
  end subroutine
end program

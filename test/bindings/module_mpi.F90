! The MPI procedures of wtime_mod on two ranks of one node. BINDING: 1 mpif.h, 2 mpi, 3 mpi_f08.
! With an argument, it makes that mistake instead.
program parallel
#if BINDING == 2
  use mpi
#elif BINDING == 3
  use mpi_f08
#endif
  use wtime_mod
  implicit none
#if BINDING == 1
  include 'mpif.h'
#endif
  type(wtime_mpi_clock) :: clock
  double precision :: before, start, latest, makespan
  character(20) :: mistake, path = 'merged.json'
  logical :: missed
  integer :: rank, ierror

  call get_command_argument(1, mistake)
  if (mistake == 'unsynced') before = wtime_mpi_now(clock)
  if (mistake == 'early') call wtime_mpi_sync(MPI_COMM_WORLD, 0d0, clock)
  call MPI_Init(ierror)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, ierror)

  call wtime_mpi_sync(MPI_COMM_NULL, 0d0, clock, ierror)
  call require(ierror == MPI_ERR_COMM, 'a null communicator is refused')
  call wtime_mpi_sync(MPI_COMM_WORLD, -1d0, clock, ierror)
  call require(ierror == MPI_ERR_ARG, 'a negative budget is refused')
  call wtime_mpi_start(clock, ierror=ierror)
  call require(ierror /= MPI_SUCCESS, 'a start needs a sync')

  call wtime_mpi_sync(MPI_COMM_SELF, 1d-2, clock)
  call wtime_mpi_makespan(clock, 1d0, 2d0 + rank, makespan)
  call require(abs(makespan - (1 + rank)) < 1d-9, 'the communicator is the one given')
  call wtime_mpi_free(clock)

  call wtime_mpi_sync(MPI_COMM_WORLD, 1d-2, clock, ierror)
  call require(ierror == MPI_SUCCESS, 'sync')
  call wtime_mpi_resync(clock, 1d-2, ierror)
  call require(ierror == MPI_SUCCESS, 'resync')
  call wtime_mpi_makespan(clock, 1d0 + rank, 2.5d0 + rank, makespan)
  call require(abs(makespan - 2.5d0) < 1d-9, 'the makespan is from first start to last finish')

  before = wtime() - wtime_mpi_bound(clock) - 1d-6
  call wtime_mpi_start(clock, start, missed)
  call require(before <= start, 'the start is ahead')
  call require(start <= wtime_mpi_now(clock), 'and is waited for')
  call MPI_Allreduce(start, latest, 1, MPI_DOUBLE_PRECISION, MPI_MAX, MPI_COMM_WORLD, ierror)
  call require(latest <= start, 'all ranks have one start')

  call wtime_trace_limit(10)
  call wtime_region_begin('step')
  call wtime_region_end('step')
  call wtime_mpi_profile_write(clock, path)
  call wtime_mpi_trace_write(clock, 'lanes.json')
  call wtime_mpi_free(clock)
  call wtime_mpi_free(clock)
  call MPI_Finalize(ierror)

contains

  subroutine require(holds, promise)
    logical, intent(in) :: holds
    character(*), intent(in) :: promise

    if (.not. holds) error stop promise
  end subroutine
end program

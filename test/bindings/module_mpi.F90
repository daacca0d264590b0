! The MPI procedures of wtime_mod on two ranks of one node. BINDING: 1 mpif.h, 2 mpi, 3 mpi_f08.
! With an argument, it makes that mistake instead. NO_PROFILER leaves out what needs the profiler.
program parallel
#if BINDING == 2
  use mpi
#elif BINDING == 3
  use mpi_f08
#endif
  use, intrinsic :: iso_c_binding, only: c_int
  use, intrinsic :: iso_fortran_env, only: int64
  use wtime_mod
  implicit none
#if BINDING == 1
  include 'mpif.h'
#endif
  type(wtime_mpi_clock) :: clock
  double precision :: before, start, latest, makespan
  character(20) :: mistake, path = 'merged.json'
  logical :: missed
  integer :: ierror
  ! The MPI library's integers keep their size when this program's default integers are wider.
  integer(c_int) :: rank, c_error

  call get_command_argument(1, mistake)
  if (mistake == 'unsynced') before = wtime_mpi_now(clock)
  if (mistake == 'early') call wtime_mpi_sync(MPI_COMM_WORLD, 0d0, clock)
  call MPI_Init(c_error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, c_error)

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
  call MPI_Allreduce(start, latest, 1_c_int, MPI_DOUBLE_PRECISION, MPI_MAX, MPI_COMM_WORLD, &
                     c_error)
  call require(latest <= start, 'all ranks have one start')

  call benchmark()
#ifndef NO_PROFILER
  call wtime_trace_limit(10)
  call wtime_region_begin('step')
  call wtime_region_end('step')
  call wtime_mpi_profile_write(clock, path)
  call wtime_mpi_trace_write(clock, 'lanes.json')
#endif
  call wtime_mpi_free(clock)
  call wtime_mpi_free(clock)
  call kinds_mix()
  call MPI_Finalize(c_error)

contains

  ! On a busy machine every pass may begin late, so no time is certain.
  subroutine benchmark()
    type(wtime_bench) :: bench
    double precision :: own(3), most(3)
    integer :: passes

    bench%max_seconds = 1d-2
    passes = 0
    do while (wtime_mpi_bench_next(bench, clock))
      call MPI_Barrier(MPI_COMM_WORLD, c_error)
      passes = passes + 1
    end do
    own = [dble(passes), dble(bench%samples), dble(bench%late)]
    call MPI_Allreduce(own(1), most(1), 3_c_int, MPI_DOUBLE_PRECISION, MPI_MAX, MPI_COMM_WORLD, &
                       c_error)
    call require(all(own >= most), 'all ranks count the same passes')
    call require(own(2) + own(3) > 0 .and. own(2) + own(3) < own(1), 'and the first is in no figure')
  end subroutine

  ! Each argument may be wide or not, whatever the others are. Every result is preset to a value
  ! that a procedure would leave partly standing if it wrote only four bytes.
  subroutine kinds_mix()
    integer(int64) :: wide_error(8)
    logical(int64) :: wide_missed(2)

    wide_error = -1
    wide_missed = transfer([-1_int64, -1_int64], wide_missed)
#if BINDING != 3
    call wtime_mpi_sync(int(MPI_COMM_NULL, int64), 0d0, clock, c_error)
    call require(c_error == MPI_ERR_COMM, 'a wide null communicator is refused')
#endif
    call wtime_mpi_sync(MPI_COMM_WORLD, 1d-3, clock, wide_error(1))
    call wtime_mpi_resync(clock, 1d-3, wide_error(2))
    call wtime_mpi_start(clock, ierror=wide_error(3))
    call wtime_mpi_start(clock, start, wide_missed(1), wide_error(4))
    call wtime_mpi_start(clock, missed=wide_missed(2), ierror=c_error)
    call wtime_mpi_makespan(clock, 1d0, 2d0 + rank, makespan, wide_error(5))
#ifdef NO_PROFILER
    wide_error(6:7) = 0
#else
    call wtime_mpi_profile_write(clock, 'wide-merged.json', wide_error(6))
    call wtime_mpi_trace_write(clock, 'wide-lanes.json', wide_error(7))
#endif
    call wtime_mpi_free(clock, wide_error(8))
    call require(all(wide_error == 0) .and. c_error == 0, 'wide error codes are set')
    call require(all(transfer(wide_missed, wide_error) >= 0), 'wide logicals are set')
    call require(abs(makespan - 2) < 1d-9, 'the makespan comes with a wide error code')
  end subroutine

  subroutine require(holds, promise)
    logical, intent(in) :: holds
    character(*), intent(in) :: promise

    if (.not. holds) error stop promise
  end subroutine
end program

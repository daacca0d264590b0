! The MPI procedures of wtime_mod, over libwtime-mpi.
submodule (wtime_mod) wtime_mpi
  implicit none

  interface
    type(c_time) function from_seconds(seconds) bind(c, name='wtimep_fortran_span')
      import
      real(c_double), value :: seconds
    end function
    subroutine c_abort(name, error) bind(c, name='wtimep_fortran_abort')
      import
      character(kind=c_char), intent(in) :: name(*)
      integer(c_int), value :: error
    end subroutine
    integer(c_int) function c_sync(comm, budget, clock) bind(c, name='wtimep_fortran_sync')
      import
      integer(c_int), value :: comm
      type(c_time), value :: budget
      type(c_ptr), intent(out) :: clock
    end function
    integer(c_int) function c_resync(clock, budget) bind(c, name='wtime_mpi_resync')
      import
      type(c_ptr), value :: clock
      type(c_time), value :: budget
    end function
    integer(c_int) function c_free(clock) bind(c, name='wtime_mpi_free')
      import
      type(c_ptr), intent(inout) :: clock
    end function
    type(c_time) function c_global_now(clock) bind(c, name='wtime_mpi_now')
      import
      type(c_ptr), value :: clock
    end function
    integer(c_int) function c_start(clock, start, missed) bind(c, name='wtime_mpi_start')
      import
      type(c_ptr), value :: clock
      type(c_time), intent(inout) :: start
      integer(c_int), intent(inout) :: missed
    end function
    integer(c_int) function c_makespan(clock, start, finish, makespan) &
        bind(c, name='wtime_mpi_makespan')
      import
      type(c_ptr), value :: clock
      type(c_time), value :: start, finish
      type(c_time), intent(inout) :: makespan
    end function
    integer(c_int) function c_bench_next(bench, clock) bind(c, name='wtime_mpi_bench_next')
      import
      type(wtime_bench), intent(inout) :: bench
      type(c_ptr), value :: clock
    end function
  end interface
  procedure(c_global_now), bind(c, name='wtime_mpi_bound') :: c_bound

contains

  recursive real(c_double) function to_seconds(time)
    type(c_time), intent(in) :: time

    to_seconds = real(time%ns, c_double) * 1e-9_c_double
  end function

  ! As in MPI itself, an error that nobody takes ends the program.
  subroutine conclude(name, error, ierror)
    character(*), intent(in) :: name
    integer(c_int), intent(in) :: error
    integer, intent(out), optional :: ierror

    if (present(ierror)) then
      ierror = error
    else if (error /= 0) then
      call c_abort(name // c_null_char, error)
    end if
  end subroutine

  recursive type(c_ptr) function synced(clock)
    type(wtime_mpi_clock), intent(in) :: clock

    synced = clock%handle
    if (.not. c_associated(synced)) error stop 'wtime: this clock needs wtime_mpi_sync first'
  end function

  module procedure wtime_mpi_sync_integer
    call wtime_mpi_sync_f08(MPI_Comm(comm), budget, clock, ierror)
  end procedure

  module procedure wtime_mpi_sync_f08
    call conclude('wtime_mpi_sync', &
                  c_sync(comm%MPI_VAL, from_seconds(budget), clock%handle), ierror)
  end procedure

  module procedure wtime_mpi_resync
    call conclude('wtime_mpi_resync', c_resync(clock%handle, from_seconds(budget)), ierror)
  end procedure

  module procedure wtime_mpi_free
    call conclude('wtime_mpi_free', c_free(clock%handle), ierror)
  end procedure

  module procedure wtime_mpi_now
    seconds = to_seconds(c_global_now(synced(clock)))
  end procedure

  module procedure wtime_mpi_bound
    seconds = to_seconds(c_bound(synced(clock)))
  end procedure

  module procedure wtime_mpi_start
    type(c_time) :: instant
    integer(c_int) :: late

    instant%ns = 0
    late = 1
    call conclude('wtime_mpi_start', c_start(clock%handle, instant, late), ierror)
    if (present(start)) start = to_seconds(instant)
    if (present(missed)) missed = late /= 0
  end procedure

  module procedure wtime_mpi_makespan
    type(c_time) :: span

    span%ns = 0
    call conclude('wtime_mpi_makespan', &
                  c_makespan(clock%handle, from_seconds(start), from_seconds(finish), span), ierror)
    makespan = to_seconds(span)
  end procedure

  module procedure wtime_mpi_bench_next
    wtime_mpi_bench_next = c_bench_next(bench, synced(clock)) /= 0
    if (bench%error /= 0) call c_abort('wtime_mpi_bench_next' // c_null_char, bench%error)
  end procedure
end submodule

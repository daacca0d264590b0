! wtime_mod without MPI. Stops at the first broken promise; leaves report.json and trace.json.
program serial
  use, intrinsic :: iso_fortran_env, only: int64
  use wtime_mod
  implicit none

  call clock()
  call stopwatches()
  call stopwatches()
  call regions()

contains

  subroutine require(holds, promise)
    logical, intent(in) :: holds
    character(*), intent(in) :: promise

    if (holds) return
    print *, 'broken: ', promise
    error stop
  end subroutine

  subroutine spin(seconds)
    double precision, intent(in) :: seconds
    double precision :: start

    start = wtime()
    do while (wtime() - start < seconds)
    end do
  end subroutine

  subroutine clock()
    integer(int64) :: before, after
    double precision :: seconds

    before = wtime_now_ns()
    seconds = wtime_seconds()
    after = wtime_now_ns()
    call require(dble(before) * 1d-9 <= seconds, 'seconds follow nanoseconds')
    call require(seconds <= dble(after) * 1d-9, 'nanoseconds follow seconds')
    call require(wtick() > 0, 'the tick is positive')
    call require(abs(wtick() - wtime_resolution()) <= 0, 'wtick is the resolution')
  end subroutine

  subroutine stopwatches()
    type(wtime_stopwatch) :: watch, total
    double precision :: start, elapsed

    call require(wtime_stopwatch_elapsed(watch) <= 0, 'a stopwatch is declared at zero')
    call require(.not. logical(wtime_stopwatch_is_running(watch)), 'and stopped')
    start = wtime()
    call wtime_stopwatch_start(watch)
    call require(logical(wtime_stopwatch_is_running(watch)), 'it runs once started')
    call spin(2d-3)
    call wtime_stopwatch_stop(watch)
    elapsed = wtime_stopwatch_elapsed(watch)
    call require(elapsed > 1.99d-3, 'it counts the run')
    call require(elapsed < wtime() - start + 1d-6, 'and no more')
    call wtime_stopwatch_add(total, watch)
    call wtime_stopwatch_add(total, watch)
    call require(abs(wtime_stopwatch_elapsed(total) - 2 * elapsed) < 1d-12, 'stopwatches add')
    call wtime_stopwatch_reset(total)
    call require(wtime_stopwatch_elapsed(total) <= 0, 'reset gives zero')
  end subroutine

  subroutine regions()
    character(40) :: padded = 'inner loop', path = 'report.json'
    integer :: ierror

    ! Cut to 32 bits, this would be 0.
    call wtime_trace_limit(2_int64**32)
    call wtime_region_begin('outermost'(1:5))
    call wtime_region_begin(padded)
    call wtime_region_end('inner loop')
    call wtime_region_begin('inner loop')
    call wtime_region_end(padded)
    call wtime_region_end()
    call wtime_profile_write(path, ierror)
    call require(ierror == 0, 'a report is written')
    call wtime_trace_write('trace.json')
    call wtime_trace_write('missing/taken.json', ierror)
    call require(ierror /= 0, 'a failure is returned')
    call wtime_trace_limit(0)
    call wtime_profile_write('missing/printed.json')
  end subroutine
end program

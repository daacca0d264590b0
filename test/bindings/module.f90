! wtime_mod without MPI. Stops at the first broken promise.
program serial
  use, intrinsic :: iso_fortran_env, only: int64, output_unit
  use wtime_mod
  implicit none

  call clock()
  call stopwatches()
  call stopwatches()
  call benchmarks()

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

  ! It prints five lines, in this order.
  subroutine benchmarks()
    type(wtime_bench) :: bench
    character(20) :: padded = 'spin'
    double precision :: numbers(3) = 0
    integer(int64) :: passes

    bench%max_seconds = 2d-2
    passes = 0
    do while (wtime_bench_next(bench))
      call spin(1d-4)
      call wtime_bench_keep(numbers)
      call wtime_bench_keep(passes)
      passes = passes + 1
    end do
    call require(bench%samples > 0 .and. bench%samples * bench%batch < passes, 'passes are counted')
    call require(bench%high > 9d-5 .and. .not. logical(bench%optimized_away), 'and timed')
    call require(abs(wtime_bench_seconds(bench) - bench%median) <= 0, 'the time is the median')

    ! Every component has to be where C expects it.
    bench = wtime_bench(median=1d-6, low=2d-6, high=3d-6, min=4d-6, mean=5d-6, p99=6d-6, &
                        samples=7, batch=8, late=9, error=10, optimized_away=.true.)
    call wtime_bench_print_json(bench, padded)
    call wtime_bench_print_json(bench, padded, int(output_unit, int64))
    print '(a)', 'between'
    call wtime_bench_print(bench, padded, output_unit)
    call wtime_bench_print(wtime_bench(), '', int(output_unit, int64))
  end subroutine
end program

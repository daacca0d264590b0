! wtime for Fortran. Times are seconds, as MPI_Wtime gives them. See wtime_mod(3).
! The wtime_mpi_* procedures are only declared here, so that a program without them needs no MPI.
module wtime_mod
  use, intrinsic :: iso_c_binding
  use, intrinsic :: iso_fortran_env, only: int32, int64
  implicit none
  private

  public :: wtime, wtick, wtime_seconds, wtime_resolution, wtime_now_ns
  public :: wtime_stopwatch, wtime_stopwatch_start, wtime_stopwatch_stop, wtime_stopwatch_reset
  public :: wtime_stopwatch_add, wtime_stopwatch_is_running, wtime_stopwatch_elapsed
  public :: wtime_bench, wtime_bench_next, wtime_bench_keep, wtime_bench_seconds
  public :: wtime_bench_print, wtime_bench_print_json, wtime_mpi_bench_next
  public :: wtime_region_begin, wtime_region_end
  public :: wtime_profile_write, wtime_trace_limit, wtime_trace_write
  public :: wtime_mpi_clock, wtime_mpi_sync, wtime_mpi_resync, wtime_mpi_free
  public :: wtime_mpi_now, wtime_mpi_bound, wtime_mpi_start, wtime_mpi_makespan
  public :: wtime_mpi_profile_write, wtime_mpi_trace_write

  ! The default integer and logical of a program that is compiled with -fdefault-integer-8 or -i8.
  ! If this module is compiled so too, the two kinds change places.
  integer, parameter :: wide = merge(int32, int64, kind(0) == int64)

  ! C's wtime_instant and wtime_span. Some ABIs do not return a struct as they do its member.
  type, bind(c) :: c_time
    integer(c_int64_t) :: ns
  end type

  type, bind(c) :: wtime_stopwatch
    private
    type(c_time) :: banked = c_time(0), started = c_time(0)
    integer(c_int) :: running = 0
  end type

  type, bind(c) :: wtime_bench
    real(c_double) :: precision = 0, max_seconds = 0
    real(c_double) :: median = 0, low = 0, high = 0, min = 0, mean = 0, p99 = 0
    integer(c_int64_t) :: samples = 0, batch = 0, late = 0
    integer(c_int) :: error = 0
    logical(c_bool) :: settled = .false., optimized_away = .false., oversubscribed = .false.
    integer(c_int64_t), private :: reserved(8) = 0
    integer(c_int), private :: passes_left = 0
    integer(c_int64_t), private :: state(2000) = 0
  end type

  type :: wtime_mpi_clock
    private
    type(c_ptr) :: handle = c_null_ptr
  end type

  ! BIND(C) types that agree in name and components are one type. So this is mpi_f08's, as the
  ! MPI standard defines it, with no need for that module.
  type, bind(c) :: MPI_Comm
    integer(c_int) :: MPI_VAL
  end type

  ! Straight to libwtime.
  interface
    real(c_double) function wtime_seconds() bind(c)
      import
    end function
    real(c_double) function wtime_resolution() bind(c)
      import
    end function
    subroutine wtime_stopwatch_start(watch) bind(c)
      import
      type(wtime_stopwatch), intent(inout) :: watch
    end subroutine
    subroutine wtime_stopwatch_stop(watch) bind(c)
      import
      type(wtime_stopwatch), intent(inout) :: watch
    end subroutine
    subroutine wtime_stopwatch_reset(watch) bind(c)
      import
      type(wtime_stopwatch), intent(inout) :: watch
    end subroutine
    subroutine wtime_stopwatch_add(watch, other) bind(c)
      import
      type(wtime_stopwatch), intent(inout) :: watch
      type(wtime_stopwatch), intent(in) :: other
    end subroutine
    real(c_double) function wtime_bench_seconds(bench) bind(c)
      import
      type(wtime_bench), intent(in) :: bench
    end function
  end interface

  interface wtime
    procedure wtime_seconds
  end interface
  interface wtick
    procedure wtime_resolution
  end interface

  interface wtime_bench_print
    procedure wtime_bench_print, bench_print_wide
  end interface
  interface wtime_bench_print_json
    procedure wtime_bench_print_json, bench_print_json_wide
  end interface

  ! These, and the two that write for all ranks, are defined only in a build with the profiler.
  interface
    recursive module subroutine wtime_region_begin(name)
      character(*), intent(in) :: name
    end subroutine
    recursive module subroutine wtime_region_end(name)
      character(*), intent(in), optional :: name
    end subroutine
  end interface
  interface wtime_profile_write
    recursive module subroutine wtime_profile_write(path, ierror)
      character(*), intent(in) :: path
      integer, intent(out), optional :: ierror
    end subroutine
    recursive module subroutine profile_write_wide(path, ierror)
      character(*), intent(in) :: path
      integer(wide), intent(out) :: ierror
    end subroutine
  end interface
  interface wtime_trace_limit
    recursive module subroutine wtime_trace_limit(max_events)
      integer, intent(in) :: max_events
    end subroutine
    recursive module subroutine trace_limit_wide(max_events)
      integer(wide), intent(in) :: max_events
    end subroutine
  end interface
  interface wtime_trace_write
    recursive module subroutine wtime_trace_write(path, ierror)
      character(*), intent(in) :: path
      integer, intent(out), optional :: ierror
    end subroutine
    recursive module subroutine trace_write_wide(path, ierror)
      character(*), intent(in) :: path
      integer(wide), intent(out) :: ierror
    end subroutine
  end interface

  ! Behind the procedures below.
  interface
    type(c_time) function c_now() bind(c, name='wtime_now')
      import
    end function
    integer(c_int) function c_is_running(watch) bind(c, name='wtime_stopwatch_is_running')
      import
      type(wtime_stopwatch), intent(in) :: watch
    end function
    type(c_time) function c_elapsed(watch) bind(c, name='wtime_stopwatch_elapsed')
      import
      type(wtime_stopwatch), intent(in) :: watch
    end function
    integer(c_int) function c_advance(bench, each_pass_is_a_call) &
        bind(c, name='wtime_bench_advance_')
      import
      type(wtime_bench), intent(inout) :: bench
      integer(c_int), value :: each_pass_is_a_call
    end function
    integer(c_size_t) function c_format(bench, name, as_json, text) &
        bind(c, name='wtimep_bench_format')
      import
      type(wtime_bench), intent(in) :: bench
      character(kind=c_char), intent(in) :: name(*)
      logical(c_bool), value :: as_json
      character(kind=c_char), intent(out) :: text(*)
    end function
  end interface

  ! The rest are in libwtime-mpi-fortran. A program that is compiled with 8-byte integers may pass
  ! either kind for each argument, depending on how its MPI was built, so every mix has a procedure.
  interface wtime_mpi_sync
    module subroutine wtime_mpi_sync_integer(comm, budget, clock, ierror)
      integer, intent(in) :: comm
      real(c_double), intent(in) :: budget
      type(wtime_mpi_clock), intent(out) :: clock
      integer, intent(out), optional :: ierror
    end subroutine
    module subroutine wtime_mpi_sync_f08(comm, budget, clock, ierror)
      type(MPI_Comm), intent(in) :: comm
      real(c_double), intent(in) :: budget
      type(wtime_mpi_clock), intent(out) :: clock
      integer, intent(out), optional :: ierror
    end subroutine
    module subroutine sync_wide_error(comm, budget, clock, ierror)
      integer, intent(in) :: comm
      real(c_double), intent(in) :: budget
      type(wtime_mpi_clock), intent(out) :: clock
      integer(wide), intent(out) :: ierror
    end subroutine
    module subroutine sync_f08_wide_error(comm, budget, clock, ierror)
      type(MPI_Comm), intent(in) :: comm
      real(c_double), intent(in) :: budget
      type(wtime_mpi_clock), intent(out) :: clock
      integer(wide), intent(out) :: ierror
    end subroutine
    module subroutine sync_wide_comm(comm, budget, clock, ierror)
      integer(wide), intent(in) :: comm
      real(c_double), intent(in) :: budget
      type(wtime_mpi_clock), intent(out) :: clock
      integer, intent(out), optional :: ierror
    end subroutine
    module subroutine sync_wide(comm, budget, clock, ierror)
      integer(wide), intent(in) :: comm
      real(c_double), intent(in) :: budget
      type(wtime_mpi_clock), intent(out) :: clock
      integer(wide), intent(out) :: ierror
    end subroutine
  end interface
  interface wtime_mpi_resync
    module subroutine wtime_mpi_resync(clock, budget, ierror)
      type(wtime_mpi_clock), intent(in) :: clock
      real(c_double), intent(in) :: budget
      integer, intent(out), optional :: ierror
    end subroutine
    module subroutine resync_wide(clock, budget, ierror)
      type(wtime_mpi_clock), intent(in) :: clock
      real(c_double), intent(in) :: budget
      integer(wide), intent(out) :: ierror
    end subroutine
  end interface
  interface wtime_mpi_free
    module subroutine wtime_mpi_free(clock, ierror)
      type(wtime_mpi_clock), intent(inout) :: clock
      integer, intent(out), optional :: ierror
    end subroutine
    module subroutine free_wide(clock, ierror)
      type(wtime_mpi_clock), intent(inout) :: clock
      integer(wide), intent(out) :: ierror
    end subroutine
  end interface
  interface wtime_mpi_start
    module subroutine wtime_mpi_start(clock, start, missed, ierror)
      type(wtime_mpi_clock), intent(in) :: clock
      real(c_double), intent(out), optional :: start
      logical, intent(out), optional :: missed
      integer, intent(out), optional :: ierror
    end subroutine
    module subroutine start_wide_error(clock, start, missed, ierror)
      type(wtime_mpi_clock), intent(in) :: clock
      real(c_double), intent(out), optional :: start
      logical, intent(out), optional :: missed
      integer(wide), intent(out) :: ierror
    end subroutine
    module subroutine start_wide_missed(clock, start, missed, ierror)
      type(wtime_mpi_clock), intent(in) :: clock
      real(c_double), intent(out), optional :: start
      logical(wide), intent(out) :: missed
      integer, intent(out), optional :: ierror
    end subroutine
    module subroutine start_wide(clock, start, missed, ierror)
      type(wtime_mpi_clock), intent(in) :: clock
      real(c_double), intent(out), optional :: start
      logical(wide), intent(out) :: missed
      integer(wide), intent(out) :: ierror
    end subroutine
  end interface
  interface wtime_mpi_makespan
    module subroutine wtime_mpi_makespan(clock, start, finish, makespan, ierror)
      type(wtime_mpi_clock), intent(in) :: clock
      real(c_double), intent(in) :: start, finish
      real(c_double), intent(out) :: makespan
      integer, intent(out), optional :: ierror
    end subroutine
    module subroutine makespan_wide(clock, start, finish, makespan, ierror)
      type(wtime_mpi_clock), intent(in) :: clock
      real(c_double), intent(in) :: start, finish
      real(c_double), intent(out) :: makespan
      integer(wide), intent(out) :: ierror
    end subroutine
  end interface
  interface wtime_mpi_profile_write
    module subroutine wtime_mpi_profile_write(clock, path, ierror)
      type(wtime_mpi_clock), intent(in) :: clock
      character(*), intent(in) :: path
      integer, intent(out), optional :: ierror
    end subroutine
    module subroutine mpi_profile_write_wide(clock, path, ierror)
      type(wtime_mpi_clock), intent(in) :: clock
      character(*), intent(in) :: path
      integer(wide), intent(out) :: ierror
    end subroutine
  end interface
  interface wtime_mpi_trace_write
    module subroutine wtime_mpi_trace_write(clock, path, ierror)
      type(wtime_mpi_clock), intent(in) :: clock
      character(*), intent(in) :: path
      integer, intent(out), optional :: ierror
    end subroutine
    module subroutine mpi_trace_write_wide(clock, path, ierror)
      type(wtime_mpi_clock), intent(in) :: clock
      character(*), intent(in) :: path
      integer(wide), intent(out) :: ierror
    end subroutine
  end interface
  interface
    recursive module function wtime_mpi_now(clock) result(seconds)
      type(wtime_mpi_clock), intent(in) :: clock
      real(c_double) :: seconds
    end function
    recursive module function wtime_mpi_bound(clock) result(seconds)
      type(wtime_mpi_clock), intent(in) :: clock
      real(c_double) :: seconds
    end function
    logical module function wtime_mpi_bench_next(bench, clock)
      type(wtime_bench), intent(inout) :: bench
      type(wtime_mpi_clock), intent(in) :: clock
    end function
  end interface

contains

  ! What threads may call at once is recursive, so that no compiler makes its variables static.

  recursive integer(c_int64_t) function wtime_now_ns()
    type(c_time) :: now

    now = c_now()
    wtime_now_ns = now%ns
  end function

  recursive logical function wtime_stopwatch_is_running(watch)
    type(wtime_stopwatch), intent(in) :: watch

    wtime_stopwatch_is_running = c_is_running(watch) /= 0
  end function

  recursive real(c_double) function wtime_stopwatch_elapsed(watch)
    type(wtime_stopwatch), intent(in) :: watch
    type(c_time) :: elapsed

    elapsed = c_elapsed(watch)
    wtime_stopwatch_elapsed = real(elapsed%ns, c_double) / 1e9_c_double
  end function

  recursive logical function wtime_bench_next(bench)
    type(wtime_bench), intent(inout) :: bench

    bench%passes_left = bench%passes_left - 1_c_int
    if (bench%passes_left <= 0) bench%passes_left = c_advance(bench, 1_c_int)
    wtime_bench_next = bench%passes_left > 0
  end function

  ! The caller's compiler cannot see that this does nothing.
  recursive subroutine wtime_bench_keep(object)
    type(*), dimension(..), asynchronous :: object

    if (rank(object) < 0) error stop
  end subroutine

  recursive subroutine wtime_bench_print(bench, name, unit)
    type(wtime_bench), intent(in) :: bench
    character(*), intent(in) :: name
    integer, intent(in), optional :: unit

    call print_result(bench, name, .false._c_bool, unit)
  end subroutine

  recursive subroutine wtime_bench_print_json(bench, name, unit)
    type(wtime_bench), intent(in) :: bench
    character(*), intent(in) :: name
    integer, intent(in), optional :: unit

    call print_result(bench, name, .true._c_bool, unit)
  end subroutine

  recursive subroutine bench_print_wide(bench, name, unit)
    type(wtime_bench), intent(in) :: bench
    character(*), intent(in) :: name
    integer(wide), intent(in) :: unit

    call print_result(bench, name, .false._c_bool, int(unit))
  end subroutine

  recursive subroutine bench_print_json_wide(bench, name, unit)
    type(wtime_bench), intent(in) :: bench
    character(*), intent(in) :: name
    integer(wide), intent(in) :: unit

    call print_result(bench, name, .true._c_bool, int(unit))
  end subroutine

  ! The line goes through Fortran's own output, so that it keeps its place among the program's.
  recursive subroutine print_result(bench, name, as_json, unit)
    type(wtime_bench), intent(in) :: bench
    character(*), intent(in) :: name
    logical(c_bool), intent(in) :: as_json
    integer, intent(in), optional :: unit
    character(512 + 7 * len_trim(name), c_char) :: text ! as wtimep_bench_format() asks
    integer(c_size_t) :: length

    length = c_format(bench, trim(name) // c_null_char, as_json, text)
    if (present(unit)) then
      write (unit, '(a)') text(:length)
    else
      print '(a)', text(:length)
    end if
  end subroutine
end module

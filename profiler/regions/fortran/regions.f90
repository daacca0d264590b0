! The procedures of wtime_mod for regions, their profile and their trace.
submodule (wtime_mod) wtime_regions
  use, intrinsic :: iso_fortran_env, only: error_unit
  implicit none

  interface
    subroutine c_region_begin(name) bind(c, name='wtime_region_begin')
      import
      character(kind=c_char), intent(in) :: name(*)
    end subroutine
    subroutine c_region_end(name) bind(c, name='wtime_region_end')
      import
      type(c_ptr), value :: name
    end subroutine
    integer(c_int) function c_profile_write(path) bind(c, name='wtime_profile_write')
      import
      character(kind=c_char), intent(in) :: path(*)
    end function
    subroutine c_trace_limit(max_events) bind(c, name='wtime_trace_limit')
      import
      integer(c_size_t), value :: max_events
    end subroutine
  end interface
  procedure(c_profile_write), bind(c, name='wtime_trace_write') :: c_trace_write

contains

  ! Names are copied to the stack: `trim(name) // c_null_char` would allocate twice in each call.
  module procedure wtime_region_begin
    character(len_trim(name) + 1, c_char) :: c_name

    c_name(:len(c_name) - 1) = name
    c_name(len(c_name):) = c_null_char
    call c_region_begin(c_name)
  end procedure

  module procedure wtime_region_end
    if (present(name)) then
      call end_named(name)
    else
      call c_region_end(c_null_ptr)
    end if
  end procedure

  recursive subroutine end_named(name)
    character(*), intent(in) :: name
    character(len_trim(name) + 1, c_char), target :: c_name

    c_name(:len(c_name) - 1) = name
    c_name(len(c_name):) = c_null_char
    call c_region_end(c_loc(c_name(1:1)))
  end subroutine

  module procedure wtime_profile_write
    call written(path, c_profile_write(trim(path) // c_null_char), ierror)
  end procedure

  module procedure wtime_trace_limit
    call limit_trace(int(max_events, c_int64_t))
  end procedure

  module procedure wtime_trace_write
    call written(path, c_trace_write(trim(path) // c_null_char), ierror)
  end procedure

  module procedure profile_write_wide
    ierror = c_profile_write(trim(path) // c_null_char)
  end procedure

  module procedure trace_limit_wide
    call limit_trace(int(max_events, c_int64_t))
  end procedure

  module procedure trace_write_wide
    ierror = c_trace_write(trim(path) // c_null_char)
  end procedure

  recursive subroutine limit_trace(max_events)
    integer(c_int64_t), intent(in) :: max_events
    integer(c_int64_t), parameter :: least = 0, most = huge(0_c_size_t)

    call c_trace_limit(int(min(max(max_events, least), most), c_size_t))
  end subroutine

  ! A lost report is not worth ending the run for.
  recursive subroutine written(path, error, ierror)
    character(*), intent(in) :: path
    integer(c_int), intent(in) :: error
    integer, intent(out), optional :: ierror

    if (present(ierror)) then
      ierror = error
    else if (error /= 0) then
      write (error_unit, '(3a, i0, a)') 'wtime: cannot write ', trim(path), ' (errno ', error, ')'
    end if
  end subroutine
end submodule

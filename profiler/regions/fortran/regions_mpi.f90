! The procedures of wtime_mod that write the profile and the trace of all ranks.
submodule (wtime_mod:wtime_mpi) wtime_regions_mpi
  implicit none

  interface
    integer(c_int) function c_merge_profile(clock, path) bind(c, name='wtime_mpi_profile_write')
      import
      type(c_ptr), value :: clock
      character(kind=c_char), intent(in) :: path(*)
    end function
  end interface
  procedure(c_merge_profile), bind(c, name='wtime_mpi_trace_write') :: c_merge_trace

contains

  module procedure wtime_mpi_profile_write
    call conclude('wtime_mpi_profile_write', &
                  c_merge_profile(clock%handle, trim(path) // c_null_char), ierror)
  end procedure

  module procedure wtime_mpi_trace_write
    call conclude('wtime_mpi_trace_write', &
                  c_merge_trace(clock%handle, trim(path) // c_null_char), ierror)
  end procedure

  module procedure mpi_profile_write_wide
    integer :: error

    call wtime_mpi_profile_write(clock, path, error)
    ierror = error
  end procedure

  module procedure mpi_trace_write_wide
    integer :: error

    call wtime_mpi_trace_write(clock, path, error)
    ierror = error
  end procedure
end submodule

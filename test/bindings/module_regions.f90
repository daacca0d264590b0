! The regions of wtime_mod. Stops at the first broken promise; leaves report.json and trace.json.
program regions
  use, intrinsic :: iso_fortran_env, only: int64
  use wtime_mod
  implicit none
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
  if (ierror /= 0) error stop 'a report is written'
  call wtime_trace_write('trace.json')
  call wtime_trace_write('missing/taken.json', ierror)
  if (ierror == 0) error stop 'a failure is returned'
  call wtime_trace_limit(0)
  call wtime_profile_write('missing/printed.json')
end program

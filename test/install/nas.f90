! A benchmark that times itself as the NAS Parallel Benchmarks do.
program nas
  implicit none
  external wtime
  double precision :: before = 0, after = 0

  call wtime(before)
  call execute_command_line('sleep 0.01')
  call wtime(after)
  if (.not. (after - before > 5d-3 .and. after - before < 100)) error stop 1
end program

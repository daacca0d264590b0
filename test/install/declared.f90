! A benchmark that declares the timer itself.
program declared
  implicit none
  double precision, external :: wtime, wtick
  double precision :: start

  start = wtime()
  do while (wtime() - start < 1d-3)
  end do
  if (.not. (start > 0 .and. wtick() > 0 .and. wtick() < 0.1d0)) error stop 1
end program

! The MPI procedures of wtime_mod for 8-byte integers and logicals. Each converts its arguments, and
! calls its counterpart in wtime_mpi.f90.
submodule (wtime_mod) wtime_mpi_wide
  implicit none

contains

  module procedure sync_wide_error
    integer :: error

    call wtime_mpi_sync(comm, budget, clock, error)
    ierror = error
  end procedure

  module procedure sync_f08_wide_error
    integer :: error

    call wtime_mpi_sync(comm, budget, clock, error)
    ierror = error
  end procedure

  module procedure sync_wide_comm
    call wtime_mpi_sync(int(comm), budget, clock, ierror)
  end procedure

  module procedure sync_wide
    call wtime_mpi_sync(int(comm), budget, clock, ierror)
  end procedure

  module procedure resync_wide
    integer :: error

    call wtime_mpi_resync(clock, budget, error)
    ierror = error
  end procedure

  module procedure free_wide
    integer :: error

    call wtime_mpi_free(clock, error)
    ierror = error
  end procedure

  module procedure start_wide_error
    integer :: error

    call wtime_mpi_start(clock, start, missed, error)
    ierror = error
  end procedure

  module procedure start_wide_missed
    logical :: late

    call wtime_mpi_start(clock, start, late, ierror)
    missed = late
  end procedure

  module procedure start_wide
    integer :: error

    call start_wide_missed(clock, start, missed, error)
    ierror = error
  end procedure

  module procedure makespan_wide
    integer :: error

    call wtime_mpi_makespan(clock, start, finish, makespan, error)
    ierror = error
  end procedure
end submodule

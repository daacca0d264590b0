/* What wtime_mpi.f90 cannot reach from Fortran: macros, inline functions and C's MPI handles. */
#ifndef WTIME_FORTRAN_BRIDGE_INCLUDED
#define WTIME_FORTRAN_BRIDGE_INCLUDED

#include <wtime/mpi.h>

wtime_span wtimep_fortran_span(double seconds);
int wtimep_fortran_sync(int comm, wtime_span budget, wtime_mpi_clock **clock);

/* Says that the procedure `name` met the MPI error `error`, and ends the job. */
void wtimep_fortran_abort(const char *name, int error);

#endif

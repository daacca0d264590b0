/* MPICH's mpi.h gives the standard ABI only if MPI_ABI is defined. The flags of wtime-mpi.pc lead
 * here when no MPI compiler wrapper has named an mpi.h of its own. */
#ifndef MPI_ABI
#define MPI_ABI
#endif
#include_next <mpi.h>

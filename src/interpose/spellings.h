/* Every name under which an MPI library offers MPI_Wtime and MPI_Wtick. All are `double f(void)`
 * in every ABI. Leaving one out, a profiling twin included, would put two clocks in a process. */
#ifndef WTIME_SPELLINGS_INCLUDED
#define WTIME_SPELLINGS_INCLUDED

/* The lists are kept in rows: C, Fortran's four manglings, MPICH's mpi_f08. */
/* clang-format off */
#define EACH_WTIME_SPELLING(X)                                                                     \
    X(MPI_Wtime) X(PMPI_Wtime)                                                                     \
    X(mpi_wtime) X(mpi_wtime_) X(mpi_wtime__) X(MPI_WTIME)                                         \
    X(pmpi_wtime) X(pmpi_wtime_) X(pmpi_wtime__) X(PMPI_WTIME)                                     \
    X(mpi_wtime_f08_) X(pmpi_wtime_f08_) X(pmpir_wtime_f08_)

#define EACH_WTICK_SPELLING(X)                                                                     \
    X(MPI_Wtick) X(PMPI_Wtick)                                                                     \
    X(mpi_wtick) X(mpi_wtick_) X(mpi_wtick__) X(MPI_WTICK)                                         \
    X(pmpi_wtick) X(pmpi_wtick_) X(pmpi_wtick__) X(PMPI_WTICK)                                     \
    X(mpi_wtick_f08_) X(pmpi_wtick_f08_) X(pmpir_wtick_f08_)
/* clang-format on */

#endif

/* Text from every rank, into one file of rank 0's. */
#ifndef WTIME_GATHER_INCLUDED
#define WTIME_GATHER_INCLUDED

#include <stdio.h>

#include "api.h"

/* Where a rank prints its part. */
struct spool {
    const wtime_mpi_clock *clock;
    FILE *file;
    char *bytes;
    size_t size;
};

/* All of these return MPI error codes. */
typedef int part_printer(struct spool *spool);
typedef int document_printer(const wtime_mpi_clock *clock, FILE *file, const char *path);

/* A part_printer calls this now and then, so that a long part is never held whole. */
int wtimep_spool_drain(struct spool *spool);

/* For rank 0, once for each rank: appends that rank's part to `sink`, or drops it if NULL. */
int wtimep_mpi_fetch(const wtime_mpi_clock *clock, int rank, part_printer *print_part, FILE *sink);

/* Collective. Rank 0 opens `pattern` and calls `print_document`, which fetches the parts. The file
 * is kept only if nothing failed on any rank. */
int wtimep_mpi_write(const wtime_mpi_clock *clock, const char *pattern,
                     document_printer *print_document, part_printer *print_part);

#endif

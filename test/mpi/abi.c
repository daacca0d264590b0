/* Holds the constants that the ABI table has written down against those of a real mpi.h, and prints
 * the name of the ABI that was recognized. */
#include "private_config.h"

#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>

#include "expect.h"
#include "mpi/abi_header.c"
#include "mpi/abi_known.c"

static void *find(const char *symbol)
{
    return dlsym(RTLD_DEFAULT, symbol);
}

static void written_constants_are_those_of_the_header(void)
{
    static char version[MPI_MAX_LIBRARY_VERSION_STRING];
    struct mpi_abi written = {0}, real = {0};
    int length;

    MPI_Get_library_version(version, &length);

    const char *name = wtimep_abi_known_constants(&written, version, find);

    printf("# ABI: %s\n", name ? name : "unknown");
    wtimep_abi_header_constants(&real);
#define COMPARE(field, ...) EXPECT(written.field == real.field);
    EACH_MPI_HANDLE(COMPARE)
    EACH_MPI_ADDRESS(COMPARE)
    EACH_MPI_INTEGER(COMPARE)
    EXPECT(written.handles_are_ints == real.handles_are_ints);
    EXPECT(written.fortran_key_offset == real.fortran_key_offset);
}

static void *find_nothing(const char *symbol)
{
    (void)symbol;
    return NULL;
}

static void relatives_are_known_and_translators_are_not(void)
{
    struct mpi_abi abi = {0};

    EXPECT(wtimep_abi_known_constants(&abi, "Intel(R) MPI Library 2021.9", find_nothing));
    EXPECT(wtimep_abi_known_constants(&abi, "MVAPICH2 Version      :\t2.3.7", find_nothing));
    EXPECT(wtimep_abi_known_constants(&abi, "MPI VERSION    : CRAY MPICH version 8", find_nothing));
    EXPECT(!wtimep_abi_known_constants(&abi, "HPE MPT 2.23", find_nothing));
    EXPECT(!wtimep_abi_known_constants(&abi, "MPIwrapper 2.2:\nMPICH Version: 4.0", find_nothing));
}

int main(void)
{
    RUN(written_constants_are_those_of_the_header);
    RUN(relatives_are_known_and_translators_are_not);
    return expect_finish();
}

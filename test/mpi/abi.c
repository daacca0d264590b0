/* Holds the constants that the ABI table has written down against those of a real mpi.h, and prints
 * the name of the ABI that was recognized. */
#include "private_config.h"

#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>
#include <string.h>

#include "expect.h"
#include "mpi/abi_header.c"
#include "mpi/abi_known.c"

static void *find(const char *symbol)
{
    return dlsym(RTLD_DEFAULT, symbol);
}

static void written_constants_are_those_of_the_header(void)
{
    struct mpi_abi written = {0}, real = {0};
    const char *name = wtimep_abi_known_constants(&written, find);

    /* Without a call, the linker may leave the MPI library out. */
    EXPECT(MPI_Initialized(&(int){0}) == MPI_SUCCESS);
    printf("# ABI: %s\n", name ? name : "unknown");
    wtimep_abi_header_constants(&real);
#define COMPARE(field, ...) EXPECT(written.field == real.field);
    EACH_MPI_HANDLE(COMPARE)
    EACH_MPI_ADDRESS(COMPARE)
    EACH_MPI_INTEGER(COMPARE)
    EXPECT(memcmp(&written.status, &real.status, sizeof real.status) == 0);
    EXPECT(written.handles_are_ints == real.handles_are_ints);
    EXPECT(written.fortran_key_offset == real.fortran_key_offset);
}

static void *find_all_but_the_abi_version(const char *symbol)
{
    return strstr(symbol, "Abi_get_version") ? NULL : find(symbol);
}

/* MPICH 4.3's library for a draft of the standard ABI has no MPI_Abi_get_version. */
static void a_draft_of_the_standard_is_not_taken_for_another_abi(void)
{
    struct mpi_abi written = {0};

    if (wtimep_abi_known_constants(&written, find_all_but_the_abi_version))
        EXPECT(written.comm_world == (mpi_handle)MPI_COMM_WORLD);
}

int main(void)
{
    RUN(written_constants_are_those_of_the_header);
    RUN(a_draft_of_the_standard_is_not_taken_for_another_abi);
    return expect_finish();
}

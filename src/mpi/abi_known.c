/* Recognizes the three common ABIs, and fills in their constants from the table in abi.h. */
#include "private_config.h"

#include <string.h>

#include "abi.h"

#define SET_FROM_MPICH(name, constant, mpich, open_mpi, standard) abi->name = mpich;
#define SET_FROM_OPEN_MPI(name, constant, mpich, open_mpi, standard) abi->name = open_mpi;
#define SET_FROM_STANDARD(name, constant, mpich, open_mpi, standard) abi->name = standard;
#define FIND_IN_OPEN_MPI(name, constant, mpich, open_mpi, standard)                                \
    abi->name = (mpi_handle)find(open_mpi);                                                        \
    is_whole &= abi->name != 0;

/* Negative for a library that does not have the standard ABI. MPICH 5's ordinary library has the
 * function too, so it has to be called. */
static int standard_abi_version(void *(*find)(const char *symbol))
{
    int (*const get_version)(int *, int *) = (int (*)(int *, int *))find("PMPI_Abi_get_version");
    int major = -1, minor = -1;

    return get_version && get_version(&major, &minor) == 0 ? major : -1;
}

/* Only the start counts: a library that translates to another ABI may quote the MPI beneath it. */
static bool is_mpich_or_a_relative(const char *version)
{
    static const char *const starts[] = {"MPICH Version", "MVAPICH", "Intel(R) MPI Library",
                                         "MPI VERSION    : CRAY MPICH", "HPE HMPT"};

    for (size_t i = 0; i < sizeof starts / sizeof *starts; i++)
        if (strncmp(version, starts[i], strlen(starts[i])) == 0)
            return true;
    return false;
}

static const char *fill_for_mpich(struct mpi_abi *abi)
{
    abi->handles_are_ints = sizeof(int) < sizeof(mpi_handle);
    abi->fortran_key_offset = 1;
    EACH_MPI_HANDLE(SET_FROM_MPICH)
    EACH_MPI_ADDRESS(SET_FROM_MPICH)
    EACH_MPI_INTEGER(SET_FROM_MPICH)
    return "MPICH";
}

static const char *fill_for_standard(struct mpi_abi *abi)
{
    EACH_MPI_HANDLE(SET_FROM_STANDARD)
    EACH_MPI_ADDRESS(SET_FROM_STANDARD)
    EACH_MPI_INTEGER(SET_FROM_STANDARD)
    return "MPI 5 standard";
}

static const char *fill_for_open_mpi(struct mpi_abi *abi, void *(*find)(const char *symbol))
{
    bool is_whole = true;

    EACH_MPI_HANDLE(FIND_IN_OPEN_MPI)
    EACH_MPI_ADDRESS(SET_FROM_OPEN_MPI)
    EACH_MPI_INTEGER(SET_FROM_OPEN_MPI)
    return is_whole ? "Open MPI" : NULL;
}

const char *wtimep_abi_known_constants(struct mpi_abi *abi, const char *version,
                                       void *(*find)(const char *symbol))
{
    const int standard = standard_abi_version(find);

    if (standard >= 0)
        return standard == 1 ? fill_for_standard(abi) : NULL;
    return is_mpich_or_a_relative(version) ? fill_for_mpich(abi) : fill_for_open_mpi(abi, find);
}

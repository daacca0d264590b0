/* Recognizes the three common ABIs, and fills in their constants from the table in abi.h. */
#include "private_config.h"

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

/* MPICH's mpi.h makes programs refer to these two symbols, so every library of that ABI defines
 * them. A library's description of itself is no guide: vendors reword it, and MPICH's library for
 * the standard ABI has the same one. */
static bool has_mpich_abi(void *(*find)(const char *symbol))
{
    return find("MPIR_Dup_fn") && find("MPI_UNWEIGHTED");
}

static const char *fill_for_mpich(struct mpi_abi *abi)
{
    abi->handles_are_ints = sizeof(int) < sizeof(mpi_handle);
    abi->fortran_key_offset = 1;
    abi->status = (struct status_layout){5 * sizeof(int), 2 * sizeof(int), 3 * sizeof(int)};
    EACH_MPI_HANDLE(SET_FROM_MPICH)
    EACH_MPI_ADDRESS(SET_FROM_MPICH)
    EACH_MPI_INTEGER(SET_FROM_MPICH)
    return "MPICH";
}

static const char *fill_for_standard(struct mpi_abi *abi)
{
    abi->status = (struct status_layout){8 * sizeof(int), 0, sizeof(int)};
    EACH_MPI_HANDLE(SET_FROM_STANDARD)
    EACH_MPI_ADDRESS(SET_FROM_STANDARD)
    EACH_MPI_INTEGER(SET_FROM_STANDARD)
    return "MPI 5 standard";
}

static const char *fill_for_open_mpi(struct mpi_abi *abi, void *(*find)(const char *symbol))
{
    bool is_whole = true;

    abi->status = (struct status_layout){4 * sizeof(int) + sizeof(size_t), 0, sizeof(int)};
    EACH_MPI_HANDLE(FIND_IN_OPEN_MPI)
    EACH_MPI_ADDRESS(SET_FROM_OPEN_MPI)
    EACH_MPI_INTEGER(SET_FROM_OPEN_MPI)
    return is_whole ? "Open MPI" : NULL;
}

const char *wtimep_abi_known_constants(struct mpi_abi *abi, void *(*find)(const char *symbol))
{
    const int standard = standard_abi_version(find);

    if (standard >= 0)
        return standard == 1 ? fill_for_standard(abi) : NULL;
    return has_mpich_abi(find) ? fill_for_mpich(abi) : fill_for_open_mpi(abi, find);
}

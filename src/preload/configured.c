/* libwtime-global-mpi is loaded only for an MPI with an ABI of its own. It is linked to the MPI
 * that configure found, and so it can be checked against the program's. */
#include "private_config.h"

#include "loader.h"

void wtimep_configured_constants(struct mpi_abi *abi)
{
    wtimep_abi_header_constants(abi);
}

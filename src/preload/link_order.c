/* Warns if libwtime-preload is loaded, but the MPI library's MPI_Wtime is found first. That happens
 * when only a shared library or a plug-in was linked to the drop-in, and the program to MPI, or
 * when a static MPI library came first on the link line. */
#include "private_config.h"

#include <dlfcn.h>

#include "base/launcher.h"
#include "base/warn.h"

__attribute__((constructor)) static void check_link_order(void)
{
    /* All of our names for MPI_Wtime have one address, which is not so in an MPI library. The
     * profiling name is taken because a tool may wrap MPI_Wtime and still reach us. */
    const void *from_c = dlsym(RTLD_DEFAULT, "PMPI_Wtime");
    const void *from_fortran = dlsym(RTLD_DEFAULT, "pmpir_wtime_f08_");

    if (from_c != from_fortran && wtimep_launcher_rank() == 0)
        wtimep_warn(
            "MPI_Wtime is still the MPI library's, which comes before libwtime-preload. "
            "Link the program itself with `pkg-config --libs wtime-preload`, and put that before "
            "a static MPI library.");
}

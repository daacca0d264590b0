/* `wtime-run --global` is two libraries. libwtime-global is preloaded and links no MPI, since the
 * program may have another, or none. Inside MPI_Init it loads libwtime-global-mpi, which does. */
#ifndef WTIME_GLOBAL_INCLUDED
#define WTIME_GLOBAL_INCLUDED

#include <stdbool.h>
#include <wtime/sync.h>

struct outcome {
    wtime_sync_model model;
    int is_global;          /* what MPI_WTIME_IS_GLOBAL is to read */
    int c_key, fortran_key; /* of that attribute */
};

/* world.c, which is libwtime-global-mpi. `was_read`: this rank has called MPI_Wtime already. */
typedef void world_syncer(bool was_read, bool verbose, struct outcome *outcome);
WTIME_API world_syncer wtimep_global_sync;

/* loader.c. Both end the process with a message rather than fail. The first finds the definition
 * that ours of `name` hides, and keeps it in `*cache`. */
typedef void (*any_function)(void);
any_function wtimep_global_hidden(const char *name, _Atomic any_function *cache);
world_syncer *wtimep_global_load(void);

/* init.c: NULL until MPI_Init has synced. */
const struct outcome *wtimep_global_outcome(void);

#endif

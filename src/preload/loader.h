/* How the preloaded libraries reach the program's MPI. They link none, since the program may have
 * any MPI, or none. Each function ends the process with a message rather than fail. */
#ifndef WTIME_LOADER_INCLUDED
#define WTIME_LOADER_INCLUDED

#include <stdatomic.h>
#include <wtime/config.h>

#include "mpi/abi.h"

/* Fills the ABI table, the first time that it is called. It may be called before MPI_Init. It
 * returns false, and leaves the table empty, if the program has only a stub in place of MPI. */
bool wtimep_load_abi(void);

/* For memory without which the ranks would fall out of step. */
__attribute__((noreturn)) void *wtimep_out_of_memory(void);

/* The definition of `name` that ours hides: another tool's, or the MPI library's. */
any_function wtimep_find_next(const char *name);

static inline any_function next_definition(const char *name, _Atomic any_function *cache)
{
    any_function function = atomic_load_explicit(cache, memory_order_acquire);

    if (__builtin_expect(!function, 0)) {
        function = wtimep_find_next(name);
        atomic_store_explicit(cache, function, memory_order_release);
    }
    return function;
}

/* Inside our definition of `name`, this is the one that it hides. */
#define NEXT(name)                                                                                 \
    __extension__({                                                                                \
        static _Atomic any_function cache;                                                         \
        (__typeof__(name) *)next_definition(#name, &cache);                                        \
    })

/* missing.c: takes back our definitions of the functions that the MPI library lacks. */
void wtimep_hide_missing_functions(const char *own_file, const char *mpi_file);

/* Gives a table the MPI library's own functions. libwtime-mpi calls this, if it is loaded. */
WTIME_API void wtimep_find_real_functions(struct mpi_abi *abi);

/* configured.c, which is libwtime-global-mpi: the constants of the MPI that configure found. */
WTIME_API void wtimep_configured_constants(struct mpi_abi *abi);

#endif

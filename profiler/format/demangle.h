/* The names of C++ functions. All of these take NULL too. */
#ifndef WTIME_DEMANGLE_INCLUDED
#define WTIME_DEMANGLE_INCLUDED

#include <stdbool.h>

bool wtimep_is_mangled(const char *symbol);
bool wtimep_is_in_mpi_namespace(const char *symbol);

/* The function's scopes and name, as in "Mesh::exchange", without any types. The caller frees it.
 * NULL if `symbol` is not mangled, or there is no C++ library to ask. */
char *wtimep_demangle(const char *symbol);

#endif

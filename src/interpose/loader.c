/* Finds the program's MPI library, and makes sure that it is the one we were built for. */
#include "private_config.h"

#include <dlfcn.h>
#include <link.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "global.h"

#define QUOTE(name) #name
#define NAME_OF(function) QUOTE(function)

enum { EXIT_OURS = 125 /* as wtime-run's own */ };

/* Every MPI defines it, and neither we nor profilers do. */
static const char LANDMARK[] = "PMPI_Get_version";

/* In one write, since all ranks say it at once. */
__attribute__((noreturn, format(printf, 1, 2))) static void give_up(const char *format, ...)
{
    char message[2048];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    fprintf(stderr, "wtime-run: %s\n", message);
    exit(EXIT_OURS);
}

static const char *file_of(const void *address)
{
    Dl_info info;

    return address && dladdr(address, &info) ? info.dli_fname : "no MPI library";
}

/* Python, for one, loads MPI where RTLD_NEXT does not look. */
static void *look_everywhere(const char *name)
{
    struct link_map *object = NULL;
    void *found = dlsym(RTLD_NEXT, name);

    if (!found)
        dlinfo(dlopen(NULL, RTLD_LAZY), RTLD_DI_LINKMAP, &object);
    for (; object && !found; object = object->l_next) {
        void *handle = dlopen(object->l_name, RTLD_LAZY | RTLD_NOLOAD);
        void *symbol = handle ? dlsym(handle, name) : NULL;

        if (symbol && strcmp(file_of(symbol), file_of(LANDMARK)) != 0)
            found = symbol;
        if (handle)
            dlclose(handle);
    }
    return found;
}

any_function wtimep_global_hidden(const char *name, _Atomic any_function *cache)
{
    any_function function = atomic_load(cache);

    if (!function) {
        function = (any_function)look_everywhere(name);
        if (!function)
            give_up("the program called %s, but has loaded no MPI library that defines it", name);
        atomic_store(cache, function);
    }
    return function;
}

world_syncer *wtimep_global_load(void)
{
    const void *theirs = look_everywhere(LANDMARK);
    const char *self = file_of(LANDMARK), *slash = strrchr(self, '/');
    const int folder_length = slash ? (int)(slash + 1 - self) : 0;
    char *path;

    if (asprintf(&path, "%.*slibwtime-global-mpi.so", folder_length, self) < 0)
        give_up("out of memory");

    void *module = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    void *sync = module ? dlsym(module, NAME_OF(wtimep_global_sync)) : NULL;

    free(path);
    if (!sync)
        give_up("--global needs the MPI of %s, and cannot load it: %s", WTIME_MPICC, dlerror());

    const void *ours = dlsym(module, LANDMARK);

    if (ours != theirs)
        give_up("--global was built for another MPI: it uses %s, but the program uses %s. "
                "Configure wtime with MPICC= set to the program's mpicc, or leave out --global.",
                file_of(ours), file_of(theirs));
    return (world_syncer *)sync;
}

/* Finds the program's MPI library, and works out its ABI. */
#include "private_config.h"

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/launcher.h"
#include "base/warn.h"
#include "loader.h"
#include "tool.h"

enum {
    EXIT_OURS = 125, /* as wtime-run's own */
    SECONDS_FOR_RANK_0 = 2
};

/* Every real MPI defines it. We do not, nor do profilers, nor the stubs that serial builds link. */
static const char LANDMARK[] = "PMPI_Get_version";

/* All ranks usually come here at once. The others give rank 0 time to speak and end the job. */
__attribute__((noreturn, format(printf, 1, 2))) static void give_up(const char *format, ...)
{
    char message[2048];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    if (wtimep_launcher_rank() != 0)
        sleep(SECONDS_FOR_RANK_0);
    wtimep_warn("%s", message);
    exit(EXIT_OURS);
}

void *wtimep_out_of_memory(void)
{
    give_up("out of memory");
}

static const char *file_of(const void *address)
{
    Dl_info info;

    return address && dladdr(address, &info) ? info.dli_fname : "";
}

static const char *own_file(void)
{
    return file_of(LANDMARK);
}

/* Looks in a loaded library, and in those that it depends on. */
static void *find_in(const char *file, const char *name)
{
    void *handle = dlopen(file, RTLD_LAZY | RTLD_NOLOAD);
    void *symbol = handle ? dlsym(handle, name) : NULL;

    if (handle)
        dlclose(handle);
    return symbol;
}

/* Looks in every library that was loaded after ours. Python, for one, loads MPI privately, where
 * RTLD_NEXT does not look. */
static void *find_after_us(const char *name)
{
    struct link_map *object = NULL;
    void *found = dlsym(RTLD_NEXT, name);

    if (!found)
        dlinfo(dlopen(own_file(), RTLD_LAZY | RTLD_NOLOAD), RTLD_DI_LINKMAP, &object);
    while (!found && object && (object = object->l_next))
        found = find_in(object->l_name, name);
    return found;
}

any_function wtimep_find_next(const char *name)
{
    void *function = find_after_us(name);

    if (!function)
        give_up("the program called %s, but has loaded no MPI library that defines it", name);
    /* Programs call MPI_Abort from their signal handlers, where the tool must not unwind. */
    if (wtimep_tool && strstr(name, "MPI_") && !strstr(name, "MPI_Abort"))
        wtimep_tool->note_first_call();
    return (any_function)function;
}

static const char *mpi_file(void)
{
    return file_of((void *)wtimep_find_next(LANDMARK));
}

/* A symbol of the MPI library, or of one that it depends on: Open MPI 6 keeps its predefined
 * objects in libopen_mpi. A program that uses such an object may hold the live copy of it, so for
 * those the global scope comes first. */
static void *find_in_mpi(const char *name)
{
    void *own = find_in(mpi_file(), name);
    void *copy = strncmp(name, "ompi_", strlen("ompi_")) == 0 ? dlsym(RTLD_DEFAULT, name) : NULL;

    return own && copy ? copy : own;
}

static any_function real_function(const char *library, const char *name)
{
    void *function = find_in(library, name);

    if (!function)
        give_up("--global needs MPI 3, and %s has no %s", library, name);
    return (any_function)function;
}

void wtimep_find_real_functions(struct mpi_abi *abi)
{
    const char *library = mpi_file();

#define FIND_FUNCTION(name, ...)                                                                   \
    abi->name = (__typeof__(abi->name))real_function(library, "PMPI_" #name);
    EACH_MPI_FUNCTION(FIND_FUNCTION)
}

/* False unless wtime was configured with the very library that the program uses. */
static bool use_configured_mpi(void)
{
    const char *self = own_file(), *slash = strrchr(self, '/');
    char *path;

    if (asprintf(&path, "%.*slibwtime-global-mpi.so", slash ? (int)(slash + 1 - self) : 0, self) <
        0)
        wtimep_out_of_memory();

    void *module = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    void *fill = module ? dlsym(module, "wtimep_configured_constants") : NULL;

    free(path);
    if (!fill || dlsym(module, LANDMARK) != (void *)wtimep_find_next(LANDMARK))
        return false;
    ((__typeof__(wtimep_configured_constants) *)fill)(&wtimep_mpi);
    return true;
}

static void refuse_unknown_abi(void)
{
    static char version[MPI_VERSION_BYTES];
    const any_function get_version = real_function(mpi_file(), "PMPI_Get_library_version");
    int length;

    ((int (*)(char *, int *))get_version)(version, &length);
    give_up("%s (%.*s) has an ABI that this wtime does not know. Configure wtime with MPICC= "
            "set to the program's mpicc, or use wtime-run without options that need one clock.",
            mpi_file(), (int)strcspn(version, "\n"), version);
}

static bool was_mpi_loaded_at_start;

/* A program may look for a function before MPI_Init. */
__attribute__((constructor)) static void look_for_mpi(void)
{
    was_mpi_loaded_at_start = dlsym(RTLD_NEXT, LANDMARK);
    if (was_mpi_loaded_at_start)
        wtimep_hide_missing_functions(own_file(), mpi_file());
    else
        dlerror();
}

static void load_abi(void)
{
    if (!was_mpi_loaded_at_start)
        wtimep_hide_missing_functions(own_file(), mpi_file());
    if (!wtimep_abi_known_constants(&wtimep_mpi, find_in_mpi) && !use_configured_mpi())
        refuse_unknown_abi();
    wtimep_find_real_functions(&wtimep_mpi);
}

bool wtimep_load_abi(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    const bool has_real_mpi = find_after_us(LANDMARK);

    if (has_real_mpi)
        pthread_once(&once, load_abi);
    else
        dlerror(); /* or the program would find our failed search there */
    return has_real_mpi;
}

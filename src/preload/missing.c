/* We define every function of the newest MPI, and the program's MPI may be older. A program that
 * looks for a newer function, by a weak symbol or by dlsym(), must not find ours, which has nothing
 * to call. So those definitions are taken back as soon as the MPI is known.
 *
 * The dynamic linker has no call for that, and an IFUNC may run before its library is relocated.
 * So we clear the function's entry in our symbol table, and the references that are already bound.
 * Both are read-only, and Linux lets a process write them through its own memory file. */
#include "private_config.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <unistd.h>

#include "calls.h"
#include "loader.h"

#define NAMES(name, ...) #name, "P" #name,
#define LARGE_NAMES(name, ...) NAMES(name) NAMES(name##_c)

static const char *const WRAPPED[] = {NAMES(MPI_Session_init) EACH_OTHER_CALL(NAMES)
                                          EACH_LARGE_CALL(LARGE_NAMES)};
enum { WRAPPED_COUNT = sizeof WRAPPED / sizeof *WRAPPED };

struct missing {
    int memory;
    size_t count;
    uintptr_t lowest, highest, addresses[WRAPPED_COUNT];
};

/* If this fails, a call of the function ends the program with a message. */
static bool clear_word(const struct missing *missing, const void *word)
{
    return pwrite(missing->memory, &(uintptr_t){0}, sizeof(uintptr_t), (off_t)(uintptr_t)word) > 0;
}

static bool is_missing(const struct missing *missing, uintptr_t address)
{
    if (address < missing->lowest || address > missing->highest)
        return false;
    for (size_t i = 0; i < missing->count; i++)
        if (missing->addresses[i] == address)
            return true;
    return false;
}

/* An object's bound references are in the segment that is made read-only after relocation. */
__attribute__((no_sanitize_address)) static int clear_references(struct dl_phdr_info *object,
                                                                 size_t size, void *missing)
{
    (void)size;
    for (int i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        const uintptr_t begin = (object->dlpi_addr + segment->p_vaddr) & -sizeof(uintptr_t);
        const uintptr_t *words = (const uintptr_t *)begin; /* NOLINT(performance-no-int-to-ptr) */

        for (size_t at = 0;
             segment->p_type == PT_GNU_RELRO && at < segment->p_filesz / sizeof *words; at++)
            if (is_missing(missing, words[at]))
                clear_word(missing, &words[at]);
    }
    return 0;
}

static void hide(struct missing *missing, void *function)
{
    const uintptr_t address = (uintptr_t)function;

    if (!function)
        return;
    missing->addresses[missing->count++] = address;
    missing->lowest = address < missing->lowest ? address : missing->lowest;
    missing->highest = address > missing->highest ? address : missing->highest;
#ifdef __GLIBC__
    ElfW(Sym) *symbol = NULL;

    if (dladdr1(function, &(Dl_info){0}, (void **)&symbol, RTLD_DL_SYMENT) && symbol)
        clear_word(missing, &symbol->st_value);
#endif
}

void wtimep_hide_missing_functions(const char *own_file, const char *mpi_file)
{
    void *own = dlopen(own_file, RTLD_LAZY | RTLD_NOLOAD);
    void *mpi = dlopen(mpi_file, RTLD_LAZY | RTLD_NOLOAD);
    struct missing missing = {open("/proc/self/mem", O_WRONLY | O_CLOEXEC), .lowest = UINTPTR_MAX};

    if (missing.memory < 0)
        return;
    for (size_t i = 0; own && mpi && i < WRAPPED_COUNT; i++)
        if (!dlsym(RTLD_NEXT, WRAPPED[i]) && !dlsym(mpi, WRAPPED[i]))
            hide(&missing, dlsym(own, WRAPPED[i]));
    dl_iterate_phdr(clear_references, &missing);
    close(missing.memory);
    dlerror(); /* or the program would find our failed search there */
}

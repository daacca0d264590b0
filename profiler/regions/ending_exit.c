/* Saving at the exit of the process, or when a plug-in that holds this code is unloaded. */
#include "private_config.h"

#include <stdio.h>
#include <stdlib.h>
#ifdef __GLIBC__
#include <link.h>
#include <sys/auxv.h>
#endif

#include "ending_posix.h"
#include "platform.h"

bool wtimep_is_preloaded;

/* If this code is part of a plug-in, nothing may point to it afterwards. */
static void finish(void)
{
    if (wtimep_ending_lock_and_save(OCCASION_EXIT, NULL)) {
        wtimep_remove_handlers();
        wtimep_unlock(OUTPUT_LOCK);
    }
    wtimep_platform_detach_all();
}

#ifdef __GLIBC__
extern const ElfW(Ehdr) __ehdr_start __attribute__((weak, visibility("hidden")));

/* A launcher may kill the process while it saves, so the program's streams go first. In glibc,
 * fcloseall() is the step that exit() takes next: it flushes the streams and leaves them open.
 * fflush(NULL) would wait for a thread that is reading one. */
static void flush_and_finish(void)
{
    if (wtimep_ending_is_watched())
        fcloseall();
    finish();
}

/* Other libraries' destructors may yet use regions, or call MPI_Finalize. glibc runs an exit
 * handler that is registered now after all of them. That is safe if this code cannot be unloaded:
 * if it is part of the program itself, or the preloaded library needs it. */
static bool finish_later(void)
{
    const ElfW(Ehdr) *module = &__ehdr_start;
    const bool is_in_program = module && (uintptr_t)module + module->e_phoff == getauxval(AT_PHDR);

    return (is_in_program || wtimep_is_preloaded) && atexit(flush_and_finish) == 0;
}
#else
#define finish_later() false
#endif

/* The lowest priority runs last: after exit handlers, and after this module's other destructors. */
__attribute__((destructor(101))) static void unload(void)
{
    if (!finish_later())
        finish();
}

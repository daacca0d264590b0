/* WTIME_VERBOSE=1, which `wtime-run --verbose` sets: a process says at exit whether it used us. */
#ifndef WTIME_CONFIRM_INCLUDED
#define WTIME_CONFIRM_INCLUDED

#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <wtime/info.h>

/* libwtime-global defines this. It answers MPI_Wtime even if libwtime-preload is linked in. */
WTIME_API __attribute__((weak)) void wtimep_global_is_loaded(void);

static atomic_int was_called;

static inline void note_call(void)
{
    /* Written once, so that threads do not fight over the line. */
    if (!atomic_load_explicit(&was_called, memory_order_relaxed))
        atomic_store(&was_called, 1);
}

static inline bool is_verbose(void)
{
    const char *verbose = getenv("WTIME_VERBOSE");

    return verbose && *verbose && strcmp(verbose, "0") != 0;
}

static inline void confirm_use(void)
{
    wtime_clock_info info;

    if (!atomic_load(&was_called)) {
        fprintf(stderr, "wtime: process %ld: loaded, but no MPI_Wtime call came here\n",
                (long)getpid());
        return;
    }
    wtime_info(&info, sizeof info);
    fprintf(stderr, "wtime: process %ld: MPI_Wtime ran on %s (%s)%s\n", (long)getpid(), info.source,
            info.reason,
            info.setting_ignored ? "; WTIME_TIMER was ignored: it takes 'os' or 'auto'" : "");
}

#endif

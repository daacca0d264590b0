/* What ending_posix.c shares with the files that watch the signals and the exit. */
#ifndef WTIME_ENDING_POSIX_INCLUDED
#define WTIME_ENDING_POSIX_INCLUDED

#include "ending.h"

/* False before a watch has begun, and in a child of vfork, which shares our variables. */
bool wtimep_ending_is_watched(void);

/* Saves, and returns true with OUTPUT_LOCK held. False if this process has nothing to save. */
bool wtimep_ending_lock_and_save(enum occasion occasion, const char *partial);

/* ending_signals.c. The second gives the signals their default action again. */
void wtimep_install_handlers(void);
void wtimep_remove_handlers(void);

/* Whether the preloaded library keeps this code from being unloaded. It is in ending_exit.c, so
 * that a static link takes that file. */
extern bool wtimep_is_preloaded;

#endif

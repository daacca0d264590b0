/* MPI_Wtime and MPI_Wtick for unmodified programs, under any MPI. */
#include "private_config.h"

#include "confirm.h"
#include "spellings.h"

#define DEFINE_WTIME(name)                                                                         \
    WTIME_API double name(void)                                                                    \
    {                                                                                              \
        note_call();                                                                               \
        return wtime_seconds();                                                                    \
    }
#define DEFINE_WTICK(name)                                                                         \
    WTIME_API double name(void)                                                                    \
    {                                                                                              \
        return wtime_resolution();                                                                 \
    }

EACH_WTIME_SPELLING(DEFINE_WTIME)
EACH_WTICK_SPELLING(DEFINE_WTICK)

__attribute__((destructor)) static void confirm(void)
{
    if (is_verbose() && !wtimep_global_is_loaded)
        confirm_use();
}

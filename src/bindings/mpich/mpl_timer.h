/* Takes the place of MPICH's src/mpl/include/mpl_timer.h.in. */

/* The rest of MPICH gets these two from here. */
#include <time.h>
#include <unistd.h>

#include <wtime/mpl.h>

/* None of MPICH's own kinds, so that the files of src/mpl/src/timer compile to nothing. */
#define MPL_TIMER_KIND (-1)

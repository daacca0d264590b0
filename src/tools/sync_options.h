/* wtime-sync's command line. */
#ifndef WTIME_SYNC_OPTIONS_INCLUDED
#define WTIME_SYNC_OPTIONS_INCLUDED

#include <stdbool.h>
#include <wtime.h>

enum { GO_ON = -1, EXIT_PAST_BOUND = 1, EXIT_TROUBLE = 2 };

struct settings {
    wtime_span budget, duration; /* 0 if not given */
    bool json;
};

/* GO_ON, or the status to exit with. */
int read_settings(int argc, char **argv, struct settings *settings);

#endif

/* A message-passing library's timer, on the two files. */
#include "wtime.h"

double acme_seconds(void)
{
    return wtime_seconds_since_start();
}

const char *acme_kind(void)
{
    wtime_clock_info info;

    wtime_info(&info, sizeof info);
    return info.kind;
}

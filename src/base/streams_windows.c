#include "private_config.h"

#include "streams.h"

int wtimep_stream_original(int number)
{
    return number;
}

/* No signal comes of a failed write. */
int wtimep_without_write_signals(int (*work)(void *context), void *context)
{
    return work(context);
}

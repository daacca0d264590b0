#include "private_config.h"

#include "lookup.h"

const char *wtimep_look_up(struct site_finding *sites, size_t count, int64_t newest_s,
                           struct arena *arena)
{
    (void)newest_s, (void)arena;
    for (size_t i = 0; i < count; i++)
        if (sites[i].object)
            return "Call sites have no names and lines, since wtime was built without libdw.";
    return NULL;
}

#include "private_config.h"

#include "lookup.h"

void wtimep_look_up(struct site_finding *sites, size_t count, int64_t date_s, struct arena *arena)
{
    (void)date_s, (void)arena;
    for (size_t i = 0; i < count; i++)
        sites[i].problem = sites[i].object ? "wtime was built without libdw" : NULL;
}

/* Memory that is handed out piece by piece, and given back all at once.
 *
 * It does not come from malloc. A signal handler may call exit() while its thread holds malloc's
 * lock, and a region in an exit handler would then wait for that lock for ever. */
#ifndef WTIME_ARENA_INCLUDED
#define WTIME_ARENA_INCLUDED

#include <stddef.h>

/* Empty when zeroed. */
struct arena {
    struct arena_block *newest;
};

/* `size` zeroed bytes, aligned for an int64_t. NULL if memory ran out. */
void *wtimep_arena_allocate(struct arena *arena, size_t size);

/* By value, since an arena may lie in its own memory. */
void wtimep_arena_free(struct arena arena);

#endif

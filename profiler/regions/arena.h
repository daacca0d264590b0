/* Memory that is handed out piece by piece, and given back all at once.
 *
 * It does not come from malloc. A signal handler may call exit() while its thread holds malloc's
 * lock, and a region in an exit handler would then wait for that lock for ever. */
#ifndef WTIME_ARENA_INCLUDED
#define WTIME_ARENA_INCLUDED

#include <stdbool.h>
#include <stddef.h>

/* Empty when zeroed. */
struct arena {
    struct arena_block *newest;
    bool is_incomplete; /* memory ran out */
};

/* `size` zeroed bytes, aligned for an int64_t. NULL if memory ran out. */
void *wtimep_arena_allocate(struct arena *arena, size_t size);

/* Likewise for an array, which is a copy of `bytes` unless that is NULL. */
void *wtimep_arena_array(struct arena *arena, size_t count, size_t size, const void *bytes);

/* By value, since an arena may lie in its own memory. */
void wtimep_arena_free(struct arena arena);

#endif

/* A hash table from two words to a value that is zeroed at first and never moves. */
#ifndef WTIME_MAP_INCLUDED
#define WTIME_MAP_INCLUDED

#include <stdbool.h>
#include <stdint.h>

#include "arena.h"

/* Multiplying by this spreads close numbers far apart. */
#define GOLDEN_RATIO UINT64_C(0x9e3779b97f4a7c15)

/* The first member of a value. */
struct keyed {
    uint64_t key, subkey;
    struct keyed *chain;
    struct keyed *older; /* leads through all values, from the map's `newest` */
};

/* Empty when zeroed. Its memory belongs to the arena that is passed. */
struct map {
    struct keyed **buckets, *newest;
    size_t size, count;
};

/* Finds the value, or adds one of `size` bytes. NULL if memory ran out, or if it is missing and
 * `size` is 0. */
void *wtimep_map_at(struct map *map, struct arena *arena, uint64_t key, uint64_t subkey,
                    size_t size);

/* Likewise for a value that is known by its parent and its name. A copy of the name follows its
 * `size` bytes. */
void *wtimep_map_named(struct map *map, struct arena *arena, const void *parent, const char *name,
                       size_t size, bool may_add);

uint64_t wtimep_hash_text(uint64_t seed, const char *text);

#define EACH_VALUE(type, value, map)                                                               \
    for (type *value = (type *)(map).newest; value; value = (type *)value->keyed.older) /* NOLINT  \
                                                                                         */

#endif

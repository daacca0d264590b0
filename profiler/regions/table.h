/* A hash table of call paths, each known by its parent and its name. */
#ifndef WTIME_TABLE_INCLUDED
#define WTIME_TABLE_INCLUDED

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "arena.h"

/* Multiplying by this spreads close numbers far apart. */
#define GOLDEN_RATIO UINT64_C(0x9e3779b97f4a7c15)

/* The first member of whatever the table holds. */
struct entry {
    struct entry *chain;
    const void *parent;
    const char *name;
};

/* Empty when zeroed. */
struct table {
    struct entry **buckets;
    size_t size, count;
    struct arena arena; /* holds all of it; free this to free the table */
};

struct entry *wtimep_table_find(const struct table *table, const void *parent, const char *name);

/* Adds `size` zeroed bytes, followed by a copy of `name`. NULL if memory ran out. */
struct entry *wtimep_table_add(struct table *table, const void *parent, const char *name,
                               size_t size);

/* The entry after `entry`, or the first if that is NULL. */
struct entry *wtimep_table_next(const struct table *table, const struct entry *entry);

#endif

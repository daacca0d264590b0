/* A hash table of call paths, each known by its parent and its name. */
#ifndef WTIME_TABLE_INCLUDED
#define WTIME_TABLE_INCLUDED

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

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
    struct block *newest; /* entries lie side by side in blocks, in the order of their adding */
};

struct entry *wtimep_table_find(const struct table *table, const void *parent, const char *name);

/* Adds `size` zeroed bytes, followed by a copy of `name`. NULL if memory ran out. */
struct entry *wtimep_table_add(struct table *table, const void *parent, const char *name,
                               size_t size);

/* The entry after `entry`, or the first if that is NULL. */
struct entry *wtimep_table_next(const struct table *table, const struct entry *entry);

/* Empties the table at once, and leaves the entries where they are until it is freed. */
void wtimep_table_forget(struct table *table);

void wtimep_table_free(struct table *table);

#endif

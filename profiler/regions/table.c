#include "private_config.h"

#include <string.h>

#include "table.h"

enum { FIRST_SIZE = 16 };

static uint64_t mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * GOLDEN_RATIO;
    return hash ^ hash >> 32;
}

static size_t bucket_of(const struct table *table, const void *parent, const char *name)
{
    const size_t length = strlen(name);
    uint64_t hash = (uintptr_t)parent, word = 0;

    if (length < sizeof word) {
        for (size_t i = 0; i < length; i++)
            word = word << 8 | (unsigned char)name[i];
    } else {
        for (size_t i = 0; i + sizeof word < length; i += sizeof word) {
            memcpy(&word, name + i, sizeof word);
            hash = mix(hash, word);
        }
        memcpy(&word, name + length - sizeof word, sizeof word);
    }
    return (size_t)mix(mix(hash, word), length) & (table->size - 1);
}

static void link_entry(struct table *table, struct entry *entry)
{
    struct entry **bucket = &table->buckets[bucket_of(table, entry->parent, entry->name)];

    entry->chain = *bucket;
    *bucket = entry;
}

static bool grow(struct table *table)
{
    struct table larger = *table;

    larger.size = table->size ? 2 * table->size : FIRST_SIZE;
    larger.buckets = wtimep_arena_allocate(&larger.arena, larger.size * sizeof(struct entry *));
    if (!larger.buckets)
        return false;
    for (struct entry *entry = wtimep_table_next(table, NULL), *next; entry; entry = next) {
        next = wtimep_table_next(table, entry);
        link_entry(&larger, entry);
    }
    *table = larger;
    return true;
}

struct entry *wtimep_table_find(const struct table *table, const void *parent, const char *name)
{
    struct entry *entry = table->size ? table->buckets[bucket_of(table, parent, name)] : NULL;

    while (entry && (entry->parent != parent || strcmp(entry->name, name) != 0))
        entry = entry->chain;
    return entry;
}

struct entry *wtimep_table_add(struct table *table, const void *parent, const char *name,
                               size_t size)
{
    const size_t name_size = strlen(name) + 1;

    if (2 * table->count >= table->size && !grow(table))
        return NULL;

    struct entry *entry = wtimep_arena_allocate(&table->arena, size + name_size);

    if (entry) {
        entry->parent = parent;
        entry->name = memcpy((char *)entry + size, name, name_size);
        link_entry(table, entry);
        table->count++;
    }
    return entry;
}

struct entry *wtimep_table_next(const struct table *table, const struct entry *entry)
{
    if (entry && entry->chain)
        return entry->chain;
    for (size_t i = entry ? bucket_of(table, entry->parent, entry->name) + 1 : 0; i < table->size;
         i++)
        if (table->buckets[i])
            return table->buckets[i];
    return NULL;
}

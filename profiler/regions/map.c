#include "private_config.h"

#include <string.h>

#include "map.h"

static uint64_t mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * GOLDEN_RATIO;
    return hash ^ hash >> 32;
}

static struct keyed **bucket_of(const struct map *map, uint64_t key, uint64_t subkey)
{
    return &map->buckets[mix(mix(0, key), subkey) & (map->size - 1)];
}

static void insert(const struct map *map, struct keyed *value)
{
    struct keyed **bucket = bucket_of(map, value->key, value->subkey);

    value->chain = *bucket;
    *bucket = value;
}

static bool grow(struct map *map, struct arena *arena)
{
    const size_t size = map->size ? 2 * map->size : 16;
    struct keyed **buckets = wtimep_arena_allocate(arena, size * sizeof(struct keyed *));

    if (!buckets)
        return false;
    map->buckets = buckets;
    map->size = size;
    for (struct keyed *value = map->newest; value; value = value->older)
        insert(map, value);
    return true;
}

static inline struct keyed *find(const struct map *map, uint64_t key, uint64_t subkey)
{
    struct keyed *value = map->size ? *bucket_of(map, key, subkey) : NULL;

    while (value && (value->key != key || value->subkey != subkey))
        value = value->chain;
    return value;
}

void *wtimep_map_at(struct map *map, struct arena *arena, uint64_t key, uint64_t subkey,
                    size_t size)
{
    struct keyed *value = find(map, key, subkey);

    if (value || !size)
        return value;
    if ((2 * map->count >= map->size && !grow(map, arena)) ||
        !(value = wtimep_arena_allocate(arena, size)))
        return NULL;
    *value = (struct keyed){key, subkey, .older = map->newest};
    map->newest = value;
    map->count++;
    insert(map, value);
    return value;
}

/* Of two names with one hash, the second takes the next subkey. */
void *wtimep_map_named(struct map *map, struct arena *arena, const void *parent, const char *name,
                       size_t size, bool may_add)
{
    uint64_t subkey = wtimep_hash_text(0, name);
    char *value;

    while ((value = (char *)find(map, (uintptr_t)parent, subkey)) &&
           strcmp(value + size, name) != 0)
        subkey++;
    if (!value && may_add &&
        (value = wtimep_map_at(map, arena, (uintptr_t)parent, subkey, size + strlen(name) + 1)))
        memcpy(value + size, name, strlen(name) + 1);
    return value;
}

/* It takes eight bytes at a time, since a region whose name was guessed wrong waits for it. */
inline uint64_t wtimep_hash_text(uint64_t seed, const char *text)
{
    const size_t length = strlen(text);
    uint64_t hash = mix(0, seed), word = 0;

    if (length < sizeof word) {
        for (size_t i = 0; i < length; i++)
            word = word << 8 | (unsigned char)text[i];
        return mix(hash, word);
    }
    for (size_t i = 0; i + sizeof word < length; i += sizeof word) {
        memcpy(&word, text + i, sizeof word);
        hash = mix(hash, word);
    }
    memcpy(&word, text + length - sizeof word, sizeof word);
    return mix(hash + length, word);
}

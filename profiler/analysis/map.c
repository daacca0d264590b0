#include "private_config.h"

#include "map.h"
#include "record/instants.h"

static struct keyed **bucket_of(const struct map *map, uint64_t key, uint64_t subkey)
{
    return &map->buckets[mix(mix(key) + subkey) & (map->size - 1)];
}

static void insert(const struct map *map, struct keyed *value)
{
    struct keyed **bucket = bucket_of(map, value->key, value->subkey);

    value->chain = *bucket;
    *bucket = value;
}

static bool grow(struct map *map, struct arena *arena)
{
    const size_t size = map->size ? 4 * map->size : 64;
    struct keyed **buckets = wtimep_arena_allocate(arena, size * sizeof(struct keyed *));

    if (!buckets)
        return false;
    map->buckets = buckets;
    map->size = size;
    for (struct keyed *value = map->newest; value; value = value->older)
        insert(map, value);
    return true;
}

void *wtimep_map_at(struct map *map, struct arena *arena, uint64_t key, uint64_t subkey,
                    size_t size)
{
    struct keyed *value = map->size ? *bucket_of(map, key, subkey) : NULL;

    while (value && (value->key != key || value->subkey != subkey))
        value = value->chain;
    if (value || !size)
        return value;
    if ((map->count == map->size && !grow(map, arena)) ||
        !(value = wtimep_arena_allocate(arena, size)))
        return NULL;
    *value = (struct keyed){key, subkey, .older = map->newest};
    map->newest = value;
    map->count++;
    insert(map, value);
    return value;
}

/* This is FNV-1a. */
uint64_t wtimep_hash_text(uint64_t seed, const char *text)
{
    uint64_t hash = mix(seed);

    for (; *text; text++)
        hash = (hash ^ (unsigned char)*text) * UINT64_C(0x100000001b3);
    return hash;
}

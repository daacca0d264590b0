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
    const size_t count = map->count, name_size = may_add ? strlen(name) + 1 : 0;

    for (uint64_t subkey = wtimep_hash_text(0, name);; subkey++) {
        char *value =
            wtimep_map_at(map, arena, (uintptr_t)parent, subkey, may_add ? size + name_size : 0);

        if (map->count > count)
            memcpy(value + size, name, name_size);
        if (!value || strcmp(value + size, name) == 0)
            return value;
    }
}

/* It takes eight bytes at a time, since a region whose name was guessed wrong waits for it. */
uint64_t wtimep_hash_text(uint64_t seed, const char *text)
{
    size_t left = strlen(text);
    uint64_t hash = mix(seed, left), word;

    for (; left >= sizeof word; left -= sizeof word, text += sizeof word) {
        memcpy(&word, text, sizeof word);
        hash = mix(hash, word);
    }
    for (word = 0; *text; text++)
        word = word << 8 | (unsigned char)*text;
    return mix(hash, word);
}

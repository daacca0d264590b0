#include "private_config.h"

#include <stdlib.h>

#include "registry.h"

void *wtimep_registry_search(struct registry *registry, uint64_t key, size_t size)
{
    struct registered *_Atomic *link = &registry->roots[registry_hash(key) >> (64 - ROOT_BITS)];

    for (uint64_t path = registry_hash(key) << ROOT_BITS;; path <<= CHILD_BITS) {
        struct registered *entry = *link;

        if (!entry) {
            struct registered *added = size ? calloc(1, size) : NULL;

            if (!added)
                return NULL;
            added->key = key;
            if (atomic_compare_exchange_strong(link, &entry, added)) {
                registry->count++;
                return added;
            }
            free(added);
        }
        if (entry->key == key)
            return entry;
        link = &entry->children[path >> (64 - CHILD_BITS)];
    }
}

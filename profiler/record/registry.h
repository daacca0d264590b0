/* A table from a number to an entry that is zeroed at first, and is never moved or removed. Any
 * thread may use it without a lock, and a signal handler may look into it.
 *
 * It is a hash trie: the top bits of a key's hash choose a root, and each further pair a child. */
#ifndef WTIME_REGISTRY_INCLUDED
#define WTIME_REGISTRY_INCLUDED

#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

enum { ROOT_BITS = 14, CHILD_BITS = 2 };

/* The first member of an entry. */
struct registered {
    struct registered *_Atomic children[1 << CHILD_BITS];
    uint64_t key;
};

/* Empty when zeroed. */
struct registry {
    struct registered *_Atomic roots[1 << ROOT_BITS];
    atomic_size_t count;
};

void *wtimep_registry_search(struct registry *registry, uint64_t key, size_t size);

static inline uint64_t registry_hash(uint64_t key)
{
    return key * UINT64_C(0x9e3779b97f4a7c15);
}

/* Finds the entry, or adds one of `size` bytes. NULL if memory ran out, or if it is missing and
 * `size` is 0. */
static inline void *registry_at(struct registry *registry, uint64_t key, size_t size)
{
    struct registered *root = registry->roots[registry_hash(key) >> (64 - ROOT_BITS)];

    return root && root->key == key ? root : wtimep_registry_search(registry, key, size);
}

#endif

#include "private_config.h"

#include <string.h>

#include "arena.h"

#ifdef _WIN32
#include <stdlib.h>

#define map(size) calloc(1, size)
#define unmap(memory, size) free(memory)
#else
#include <sys/mman.h>

static void *map(size_t size)
{
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);

    return memory == MAP_FAILED ? NULL : memory;
}

#define unmap munmap
#endif

/* The first block has room for a thread's record and its first few dozen paths. */
enum { ALIGNMENT = 8, MIN_BLOCK_BYTES = 1 << 14, MAX_BLOCK_BYTES = 1 << 22 };

struct arena_block {
    struct arena_block *older;
    size_t used, size; /* both count this header */
};

void *wtimep_arena_allocate(struct arena *arena, size_t size)
{
    const size_t header = sizeof(struct arena_block) + -sizeof(struct arena_block) % ALIGNMENT;
    struct arena_block *block = arena->newest;

    size += -size % ALIGNMENT;
    if (!block || block->size - block->used < size) {
        const size_t usual = !block                              ? MIN_BLOCK_BYTES
                             : block->size < MAX_BLOCK_BYTES / 2 ? 2 * block->size
                                                                 : MAX_BLOCK_BYTES;
        const size_t block_size = header + size > usual ? header + size : usual;

        block = map(block_size);
        arena->is_incomplete |= !block;
        if (!block)
            return NULL;
        *block = (struct arena_block){arena->newest, header, block_size};
        arena->newest = block;
    }
    block->used += size;
    return (char *)block + block->used - size;
}

void *wtimep_arena_array(struct arena *arena, size_t count, size_t size, const void *bytes)
{
    void *memory = wtimep_arena_allocate(arena, count * size);

    return memory && bytes ? memcpy(memory, bytes, count * size) : memory;
}

void wtimep_arena_free(struct arena arena)
{
    for (struct arena_block *block = arena.newest, *older; block; block = older) {
        older = block->older;
        unmap(block, block->size);
    }
}

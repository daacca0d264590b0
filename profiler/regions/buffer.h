/* Bytes that grow at the end. */
#ifndef WTIME_BUFFER_INCLUDED
#define WTIME_BUFFER_INCLUDED

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

/* Empty when zeroed. To free it, free `bytes`. */
struct buffer {
    void *bytes;
    size_t size, capacity;
    bool is_incomplete; /* memory ran out */
};

/* Adds a copy of `bytes`, or zeros if that is NULL. Returns where, or NULL if memory ran out.
 * Nothing is padded, so the sizes have to keep the pieces aligned. */
static inline void *wtimep_buffer_add(struct buffer *buffer, const void *bytes, size_t size)
{
    if (!buffer->bytes || buffer->capacity - buffer->size < size) {
        const size_t capacity = buffer->size + buffer->size / 2 + size + 1;
        void *larger = realloc(buffer->bytes, capacity);

        if (!larger) {
            buffer->is_incomplete = true;
            return NULL;
        }
        buffer->bytes = larger;
        buffer->capacity = capacity;
    }

    char *piece = (char *)buffer->bytes + buffer->size;

    buffer->size += size;
    return bytes ? memcpy(piece, bytes, size) : memset(piece, 0, size);
}

/* Returns the piece at `*cursor`, and moves past it. */
static inline const void *buffer_take(const char **cursor, size_t size)
{
    const char *piece = *cursor;

    *cursor += size;
    return piece;
}

#endif

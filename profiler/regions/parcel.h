/* Bytes that grow at the end. */
#ifndef WTIME_PARCEL_INCLUDED
#define WTIME_PARCEL_INCLUDED

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

/* Empty when zeroed. To free it, free `bytes`. */
struct parcel {
    void *bytes;
    size_t size, capacity;
    bool is_incomplete; /* memory ran out */
};

/* Adds a copy of `bytes`, or zeros if that is NULL. Returns where, or NULL if memory ran out.
 * Nothing is padded, so the sizes have to keep the pieces aligned. */
static inline void *wtimep_parcel_add(struct parcel *parcel, const void *bytes, size_t size)
{
    if (!parcel->bytes || parcel->capacity - parcel->size < size) {
        const size_t capacity = parcel->size + parcel->size / 2 + size + 1;
        void *larger = realloc(parcel->bytes, capacity);

        if (!larger) {
            parcel->is_incomplete = true;
            return NULL;
        }
        parcel->bytes = larger;
        parcel->capacity = capacity;
    }

    char *piece = (char *)parcel->bytes + parcel->size;

    parcel->size += size;
    return bytes ? memcpy(piece, bytes, size) : memset(piece, 0, size);
}

/* Returns the piece at `*cursor`, and moves past it. */
static inline const void *parcel_take(const char **cursor, size_t size)
{
    const char *piece = *cursor;

    *cursor += size;
    return piece;
}

#endif

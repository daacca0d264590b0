/* 64 bits that one thread writes and others read. Not every CPU has atomics that wide, so a reader
 * may see half of a change, and needs some other way to notice that. */
#ifndef WTIME_WIDE_INCLUDED
#define WTIME_WIDE_INCLUDED

#include <stdatomic.h>
#include <stdint.h>

enum { WORD_BITS = 8 * sizeof(uintptr_t), WIDE_WORDS = 64 / WORD_BITS };
struct wide {
    _Atomic uintptr_t words[WIDE_WORDS];
};

static inline int64_t wide_load(struct wide *wide, memory_order order)
{
    uint64_t value = 0;

    for (int i = 0; i < WIDE_WORDS; i++)
        value |= (uint64_t)atomic_load_explicit(&wide->words[i], order) << i * WORD_BITS;
    return (int64_t)value;
}

static inline void wide_store(struct wide *wide, int64_t value)
{
    for (int i = 0; i < WIDE_WORDS; i++)
        atomic_store_explicit(&wide->words[i], (uintptr_t)((uint64_t)value >> i * WORD_BITS),
                              memory_order_release);
}

/* These two are for the writer only. */
static inline int64_t wide_own(struct wide *wide)
{
    return wide_load(wide, memory_order_relaxed);
}

static inline void wide_add(struct wide *wide, int64_t value)
{
    wide_store(wide, wide_own(wide) + value);
}

#endif

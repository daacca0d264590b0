/* Stands in for <stdatomic.h>. Every access is a step at which a test may interfere.
 *
 * With `memory.weak` set it also follows C11's release and acquire rules: each location keeps its
 * stores, each thread a view of how far it must have seen each location, and a load for which
 * `memory.is_stale` says so gets the oldest store that the view allows. seq_cst counts only as
 * acquire and release, so the clock is shown to need no more. */
#ifndef TEST_MEMORY_INCLUDED
#define TEST_MEMORY_INCLUDED

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

static void (*on_step)(void);

static inline void step(void)
{
    if (on_step)
        on_step();
}

enum { LOCATIONS = 64, STORES = 255 };

struct view {
    uint8_t seen[LOCATIONS];
};

struct thread_views {
    struct view now, at_next_acquire_fence, at_last_release_fence;
};

static struct {
    bool weak;
    /* A relaxed load of the caller's is pending until an acquire fence, and a load after that. */
    bool load_is_pending, is_after_fence;
    bool (*is_stale)(const volatile void *address);
    struct thread_views *thread;
    int used;
    struct location {
        volatile void *address;
        int last;
        struct {
            uint64_t value;
            struct view released;
        } stores[STORES];
    } locations[LOCATIONS];
} memory;

static inline void join(struct view *into, const struct view *other)
{
    for (int i = 0; i < LOCATIONS; i++)
        into->seen[i] = other->seen[i] > into->seen[i] ? other->seen[i] : into->seen[i];
}

static inline uint64_t peek(const volatile void *address, size_t size)
{
    uint64_t wide;
    uint32_t narrow;

    memcpy(size == 8 ? (void *)&wide : &narrow, (const void *)address, size);
    return size == 8 ? wide : narrow;
}

static inline struct location *locate(volatile void *address, size_t size)
{
    struct location *location = memory.locations;

    while (location < memory.locations + memory.used && location->address != address)
        location++;
    if (location == memory.locations + LOCATIONS)
        abort();
    if (location == memory.locations + memory.used) {
        memory.used++;
        location->address = address;
        location->last = 0;
        location->stores[0].value = peek(address, size);
        location->stores[0].released = (struct view){{0}};
    }
    return location;
}

static inline uint64_t fetch(volatile void *address, size_t size, memory_order order, bool newest)
{
    memory.load_is_pending &= !memory.is_after_fence;
    memory.is_after_fence = false;
    if (!memory.weak)
        return peek(address, size);

    struct location *location = locate(address, size);
    struct thread_views *thread = memory.thread;
    uint8_t *seen = &thread->now.seen[location - memory.locations];

    if (newest || !memory.is_stale(address))
        *seen = (uint8_t)location->last;

    const int index = *seen;

    join(order == memory_order_relaxed ? &thread->at_next_acquire_fence : &thread->now,
         &location->stores[index].released);
    return location->stores[index].value;
}

static inline void put(volatile void *address, size_t size, uint64_t value, memory_order order)
{
    const uint32_t narrow = (uint32_t)value;

    if (memory.weak) {
        struct location *location = locate(address, size);
        struct thread_views *thread = memory.thread;

        if (++location->last == STORES)
            abort();
        thread->now.seen[location - memory.locations] = (uint8_t)location->last;
        location->stores[location->last].value = value;
        location->stores[location->last].released =
            order == memory_order_relaxed ? thread->at_last_release_fence : thread->now;
    }
    memcpy((void *)address, size == 8 ? (const void *)&value : &narrow, size);
}

static inline void fence(memory_order order)
{
    if (order == memory_order_acquire)
        memory.is_after_fence = true;
    if (memory.weak && order == memory_order_acquire)
        join(&memory.thread->now, &memory.thread->at_next_acquire_fence);
    if (memory.weak && order == memory_order_release)
        memory.thread->at_last_release_fence = memory.thread->now;
}

/* Stores `(old & keep) + add`, and returns the old value. */
static inline uint64_t update(volatile void *address, size_t size, uint64_t keep, uint64_t add)
{
    step();

    const uint64_t old = fetch(address, size, memory_order_seq_cst, true);

    put(address, size, (old & keep) + add, memory_order_seq_cst);
    return old;
}

static inline bool swap_if(volatile void *address, size_t size, void *expected, uint64_t value)
{
    step();

    const bool same = fetch(address, size, memory_order_seq_cst, true) == peek(expected, size);

    if (same)
        put(address, size, value, memory_order_seq_cst);
    else
        memcpy(expected, (const void *)address, size);
    return same;
}

#undef atomic_load_explicit
#undef atomic_load
#undef atomic_store_explicit
#undef atomic_store
#undef atomic_exchange
#undef atomic_fetch_add
#undef atomic_fetch_or
#undef atomic_compare_exchange_strong
#undef atomic_compare_exchange_weak
#undef atomic_thread_fence

/* NOLINTBEGIN(performance-no-int-to-ptr): one of the locations holds a pointer */
#define atomic_load_explicit(p, order)                                                             \
    (step(), (__typeof__(*(p) + 0))fetch(p, sizeof *(p), order, false))
/* NOLINTEND(performance-no-int-to-ptr) */
#define atomic_load(p) atomic_load_explicit(p, memory_order_seq_cst)
#define atomic_store_explicit(p, value, order)                                                     \
    (step(), put(p, sizeof *(p), (uint64_t)(value), order))
#define atomic_store(p, value) atomic_store_explicit(p, value, memory_order_seq_cst)
#define atomic_exchange(p, value) update(p, sizeof *(p), 0, value)
#define atomic_fetch_add(p, value) update(p, sizeof *(p), UINT64_MAX, value)
#define atomic_fetch_or(p, bits) update(p, sizeof *(p), ~(uint64_t)(bits), bits)
#define atomic_compare_exchange_strong(p, old, value)                                              \
    swap_if(p, sizeof *(p), old, (uint64_t)(value))
#define atomic_compare_exchange_weak atomic_compare_exchange_strong
#define atomic_thread_fence fence

#endif

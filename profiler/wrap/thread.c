/* The threads that call MPI. One that has ended leaves its state to the next that starts, so memory
 * grows only with the number of threads at one time. The list is never shortened. */
#include "private_config.h"

#include <pthread.h>
#include <stdlib.h>

#include "base/warn.h"
#include "lanes.h"
#include "thread.h"

_Thread_local struct mpi_thread *wtimep_mpi_thread;

static struct mpi_thread *_Atomic threads;
static pthread_key_t end_key;

/* The store pairs with the exchange in wtimep_adopt_thread(). */
static void at_thread_end(void *state)
{
    struct mpi_thread *thread = state;

    wtimep_mpi_thread = NULL;
    if (thread->lane.recorder)
        wtimep_cpu_use_update(&thread->cpu_use, &thread->lane);
    atomic_store_explicit(&thread->is_taken, false, memory_order_release);
}

static void make_key(void)
{
    pthread_key_create(&end_key, at_thread_end);
}

static struct mpi_thread *add_thread(void)
{
    static atomic_flag has_warned = ATOMIC_FLAG_INIT;
    struct mpi_thread *thread = calloc(1, sizeof *thread);

    if (!thread || !wtimep_lanes_add(&thread->lane)) {
        if (!atomic_flag_test_and_set(&has_warned))
            wtimep_warn("out of memory: a thread's MPI calls are not measured");
        free(thread);
        return NULL;
    }
    atomic_init(&thread->is_taken, true);
    thread->next = atomic_load(&threads);
    while (!atomic_compare_exchange_weak(&threads, &thread->next, thread))
        continue;
    return thread;
}

struct mpi_thread *wtimep_adopt_thread(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    struct mpi_thread *thread = wtimep_first_thread();

    while (thread && atomic_exchange_explicit(&thread->is_taken, true, memory_order_acquire))
        thread = thread->next;
    if (!thread)
        thread = add_thread();
    if (thread) {
        thread->cpu_use.is_main = !thread->next;
        wtimep_cpu_use_start(&thread->cpu_use, &thread->lane);
    }
    pthread_once(&once, make_key);
    pthread_setspecific(end_key, thread);
    return wtimep_mpi_thread = thread;
}

struct mpi_thread *wtimep_first_thread(void)
{
    return atomic_load(&threads);
}

void wtimep_uncache(enum cache cache, mpi_handle handle)
{
    for (struct mpi_thread *thread = wtimep_first_thread(); thread; thread = thread->next) {
        struct cached *cached = cached_for(thread, cache, handle);

        /* If its thread puts another handle there meanwhile, that is only asked for again. */
        if (holds(cached, handle))
            atomic_store_explicit(&cached->handle, 0, memory_order_relaxed);
    }
}

void wtimep_end_alone(struct mpi_thread *thread, enum sample_state state)
{
    lane_begin(&thread->lane);
    lane_end(&thread->lane, NO_SIZE_CLASS, state, NULL, 0);
}

/* The threads that call MPI. One that has ended leaves its state to the next that starts, so memory
 * grows only with the number of threads at one time. The list is never shortened. */
#include "private_config.h"

#include <pthread.h>
#include <stdlib.h>

#include "base/warn.h"
#include "lanes.h"
#include "thread.h"

_Thread_local struct mpi_thread *wtimep_mpi_thread;

/* Only the reading of `threads` takes no lock. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct mpi_thread *_Atomic threads, *unused;
static pthread_key_t end_key;

static void at_thread_end(void *state)
{
    struct mpi_thread *thread = state;

    wtimep_mpi_thread = NULL;
    if (thread->lane.recorder)
        wtimep_cpu_use_update(&thread->cpu_use, &thread->lane);
    pthread_mutex_lock(&lock);
    thread->next_unused = unused;
    unused = thread;
    pthread_mutex_unlock(&lock);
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
    if (!threads)
        pthread_key_create(&end_key, at_thread_end);
    thread->next = threads;
    threads = thread;
    return thread;
}

struct mpi_thread *wtimep_adopt_thread(void)
{
    pthread_mutex_lock(&lock);

    struct mpi_thread *thread = unused ? unused : add_thread();

    unused = unused ? unused->next_unused : NULL;
    pthread_mutex_unlock(&lock);
    if (thread) {
        thread->cpu_use.is_main = !thread->next;
        wtimep_cpu_use_start(&thread->cpu_use, &thread->lane);
        pthread_setspecific(end_key, thread);
    }
    return wtimep_mpi_thread = thread;
}

struct mpi_thread *wtimep_first_thread(void)
{
    return atomic_load(&threads);
}

void wtimep_end_alone(struct mpi_thread *thread, enum sample_state state)
{
    lane_begin(&thread->lane);
    lane_end(&thread->lane, NO_SIZE_CLASS, state, NULL, 0);
}

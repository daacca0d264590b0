#include "private_config.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/select.h>
#include <unistd.h>

#include "platform.h"

_Thread_local struct thread *wtimep_thread;

/* These are no mutexes, since a signal handler may not use one. They are ints, since exchanging a
 * byte needs libatomic on RISC-V. */
static struct {
    atomic_int is_held;
    sigset_t holder_mask;
    int holder_cancel_state;
} locks[LOCKS];

static pthread_key_t key;
static enum { KEY_NONE, KEY_LIVE, KEY_DELETED } key_state;
static atomic_bool is_forking;

static void restore(const sigset_t *mask, int cancel_state)
{
    pthread_sigmask(SIG_SETMASK, mask, NULL);
    pthread_setcancelstate(cancel_state, &cancel_state);
}

/* POSIX allows this in a signal handler, but not nanosleep(). */
static void nap(long ns)
{
    pselect(0, NULL, NULL, NULL, &(struct timespec){.tv_nsec = ns}, NULL);
}

/* The lock is seldom held for more than a microsecond, so this spins for that long at first. */
static bool take(atomic_int *is_held, bool waits)
{
    const int spins = 2000;

    for (int tries = 0; *is_held || atomic_exchange(is_held, true); tries += tries < spins) {
        if (!waits)
            return false;
        if (tries == spins)
            nap(10000);
    }
    return true;
}

/* Signals are blocked, since a handler that writes a report would wait for its own thread.
 * Cancellation is put off, since a cancelled holder would keep the lock for ever. */
static bool acquire(enum lock lock, bool waits)
{
    sigset_t all, before;
    int cancel_state;

    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    if (!take(&locks[lock].is_held, waits)) {
        restore(&before, cancel_state);
        return false;
    }
    locks[lock].holder_mask = before;
    locks[lock].holder_cancel_state = cancel_state;
    return true;
}

void wtimep_unlock(enum lock lock)
{
    const sigset_t before = locks[lock].holder_mask;
    const int cancel_state = locks[lock].holder_cancel_state;

    locks[lock].is_held = false;
    restore(&before, cancel_state);
}

bool wtimep_lock_try(enum lock lock)
{
    return acquire(lock, false);
}

bool wtimep_lock_in_handler(void)
{
    const int max_fork_ms = 3000;

    for (int fork_ms = 0; fork_ms < max_fork_ms; fork_ms = is_forking ? fork_ms + 1 : 0) {
        if (wtimep_lock_try(OUTPUT_LOCK))
            return true;
        nap(1000000);
    }
    return false;
}

static void before_fork(void)
{
    acquire(OUTPUT_LOCK, true);
    acquire(PROFILE_LOCK, true);
    is_forking = true;
}

static void in_parent(void)
{
    is_forking = false;
    wtimep_unlock(PROFILE_LOCK);
    wtimep_unlock(OUTPUT_LOCK);
}

static void in_child(void)
{
    is_forking = false;
    wtimep_unlock(PROFILE_LOCK);
    wtimep_threads_restart(wtimep_thread);
    wtimep_unlock(OUTPUT_LOCK);
}

/* At load, since another thread may be forking during the first region. Another constructor may
 * have a region before that. */
__attribute__((constructor)) static void watch_forks(void)
{
    static atomic_int is_watching;

    if (!is_watching && !atomic_exchange(&is_watching, true))
        pthread_atfork(before_fork, in_parent, in_child);
}

void wtimep_lock(enum lock lock)
{
    watch_forks();
    acquire(lock, true);
}

static void end_thread(void *thread)
{
    wtimep_thread_end(thread);
}

bool wtimep_platform_attach(struct thread *thread)
{
    if (key_state == KEY_NONE && pthread_key_create(&key, end_thread) == 0)
        key_state = KEY_LIVE;
    if (key_state == KEY_NONE || (key_state == KEY_LIVE && pthread_setspecific(key, thread) != 0))
        return false;
    wtimep_thread = thread;
    return true;
}

void wtimep_platform_detach_all(void)
{
    wtimep_lock(PROFILE_LOCK);
    if (key_state == KEY_LIVE)
        pthread_key_delete(key);
    key_state = KEY_DELETED;
    wtimep_unlock(PROFILE_LOCK);
}

/* Leaves its arguments alone if the system does not tell. */
#if defined(__linux__)
static void find_stack(void **low, size_t *size)
{
    pthread_attr_t attributes;

    if (pthread_getattr_np(pthread_self(), &attributes) != 0)
        return;
    pthread_attr_getstack(&attributes, low, size);
    pthread_attr_destroy(&attributes);
}
#elif defined(__APPLE__)
static void find_stack(void **low, size_t *size)
{
    *size = pthread_get_stacksize_np(pthread_self());
    *low = (char *)pthread_get_stackaddr_np(pthread_self()) - *size;
}
#else
#define find_stack(low, size) ((void)0)
#endif

bool wtimep_is_on_thread_stack(const void *address)
{
    /* With no limit on its size, the main stack is said to reach down to the growing heap. */
    const size_t max_size = (size_t)1 << 30;
    static _Thread_local uintptr_t top, depth;

    if (!depth) {
        void *low = NULL;
        size_t size = SIZE_MAX;

        find_stack(&low, &size);
        top = (uintptr_t)low + size;
        depth = low && size > max_size ? max_size : size;
    }
    return top - (uintptr_t)address <= depth;
}

/* One call costs half of what the faults would. Only a hint: older kernels refuse it. */
void wtimep_prefault(void *memory, size_t size)
{
#ifdef MADV_POPULATE_WRITE
    const size_t page = (size_t)sysconf(_SC_PAGESIZE), offset = (uintptr_t)memory % page;

    if (size > page)
        madvise((char *)memory - offset, size + offset, MADV_POPULATE_WRITE);
#else
    (void)memory, (void)size;
#endif
}

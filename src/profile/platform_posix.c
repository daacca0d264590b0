/* The profile's lock, and its share in the life of threads and of the process. */
#include "private_config.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

#include "platform.h"

_Thread_local struct thread *wtimep_thread TLS_MODEL;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_once_t fork_handlers = PTHREAD_ONCE_INIT;
static pthread_key_t key;
static enum { KEY_NONE, KEY_LIVE, KEY_DELETED } key_state;
static sigset_t holder_mask;
static pid_t first_pid;

/* With signals blocked: a handler that calls exit() would wait for its own thread for ever. */
static void acquire(void)
{
    sigset_t all, before;

    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    pthread_mutex_lock(&lock);
    holder_mask = before;
}

static void in_child(void)
{
    wtimep_at_fork_child(wtimep_thread);
    wtimep_profile_unlock();
}

static void watch_forks(void)
{
    pthread_atfork(acquire, wtimep_profile_unlock, in_child);
}

void wtimep_profile_lock(void)
{
    pthread_once(&fork_handlers, watch_forks);
    acquire();
}

void wtimep_profile_unlock(void)
{
    const sigset_t before = holder_mask;

    pthread_mutex_unlock(&lock);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void wtimep_profile_yield(void)
{
    sched_yield();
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

static void end_thread(void *thread)
{
    wtimep_at_thread_end(thread);
    wtimep_thread = NULL;
}

bool wtimep_thread_attach(struct thread *thread)
{
    if (key_state == KEY_NONE && pthread_key_create(&key, end_thread) == 0)
        key_state = KEY_LIVE;
    if (key_state == KEY_NONE || (key_state == KEY_LIVE && pthread_setspecific(key, thread) != 0))
        return false;
    wtimep_thread = thread;
    return true;
}

bool wtimep_process_is_forked(void)
{
    return getpid() != first_pid;
}

bool wtimep_process_is_privileged(void)
{
    return getuid() != geteuid() || getgid() != getegid();
}

/* At load, since the process may fork before its first region, or be forking during it. */
__attribute__((constructor)) static void load(void)
{
    first_pid = getpid();
    pthread_once(&fork_handlers, watch_forks);
}

/* Later than atexit would be, so regions in the program's own exit handlers count. */
__attribute__((destructor)) static void unload(void)
{
    wtimep_at_exit();
    /* If this code is part of a plug-in, it will be gone when the threads end. */
    pthread_mutex_lock(&lock);
    if (key_state == KEY_LIVE)
        pthread_key_delete(key);
    key_state = KEY_DELETED;
    pthread_mutex_unlock(&lock);
}

/* What the profile needs of the system: locks, and a share in the life of threads. */
#ifndef WTIME_PLATFORM_INCLUDED
#define WTIME_PLATFORM_INCLUDED

#include <stdbool.h>
#include <stddef.h>

struct thread;

/* "The lock" is PROFILE_LOCK. Whoever needs both takes OUTPUT_LOCK first. A holder's signals are
 * blocked, and a fork waits until both are free. */
enum lock { OUTPUT_LOCK, PROFILE_LOCK, LOCKS };
void wtimep_lock(enum lock lock);
void wtimep_unlock(enum lock lock);

/* In thread.c. The platform calls the first on a thread that ends, and the second in the child of a
 * fork, with the forking thread's record or NULL. */
void wtimep_thread_end(struct thread *thread);
void wtimep_threads_restart(struct thread *thread);

/* Under the lock. Makes `thread`, which may be NULL, the calling thread's record. */
bool wtimep_platform_attach(struct thread *thread);

/* Is `address` on the stack that the calling thread was started with? True if that is unknown. */
bool wtimep_is_on_thread_stack(const void *address);

void wtimep_prefault(void *memory, size_t size);

/* thread_current() is the calling thread's record, or NULL before its first region. */
#ifdef _WIN32
/* MinGW emulates thread-local variables, slowly and with a library of its own. */
struct thread *wtimep_thread_current(void);
#define thread_current() wtimep_thread_current()

/* ExitProcess kills the other threads, whatever they hold. */
bool wtimep_lock_is_abandoned(void);
#else
bool wtimep_lock_try(enum lock lock);

/* Takes OUTPUT_LOCK, unless it is held by a fork that does not end. That happens if the fork waits
 * for a lock of the C library that was held when the caller's signal came. */
bool wtimep_lock_in_handler(void);

/* Stops the calls at the ends of threads, because this code may be about to be unloaded. */
void wtimep_platform_detach_all(void);

/* Not in the initial-exec model, with which a late dlopen can fail. Configure asks for TLS
 * descriptors, which are nearly as fast. */
extern _Thread_local struct thread *wtimep_thread __attribute__((visibility("hidden")));
#define thread_current() wtimep_thread
#endif

#endif

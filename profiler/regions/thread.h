/* The threads of the profile: their start and end, and reading them while they run. */
#ifndef WTIME_PROFILE_THREAD_INCLUDED
#define WTIME_PROFILE_THREAD_INCLUDED

#include "nodes.h"

/* The first two return NULL, having counted it, if there is no room. */
struct thread *wtimep_thread_start(void);
struct node *wtimep_thread_add_node(struct thread *thread, const char *name, bool is_wrapped);
void wtimep_thread_retire(struct thread *thread);

/* For a thread that has no record to count it in. */
void wtimep_threads_count_loss(enum loss loss);

/* In the child of a fork: forgets all that was recorded. `thread` may be NULL. */
void wtimep_threads_restart(struct thread *thread);

/* Under the lock: adds the live nodes to their paths' `sum`. */
void wtimep_threads_sum(void);

/* Fills all but the overhead. */
void wtimep_threads_summarize(wtime_profile_summary *summary);

#endif

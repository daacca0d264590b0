/* The models that a clock has had, in a bounded amount of memory, so that an old stamp is mapped by
 * what was measured around its time. The caller keeps threads apart. */
#ifndef WTIME_HISTORY_INCLUDED
#define WTIME_HISTORY_INCLUDED

#include <wtime/sync.h>

struct sync_history;

/* NULL if memory ran out. */
WTIME_API struct sync_history *wtimep_history_create(const wtime_sync_model *first);
WTIME_API void wtimep_history_destroy(struct sync_history *history);

/* A model whose epoch is not after the last one's is ignored. */
WTIME_API void wtimep_history_add(struct sync_history *history, const wtime_sync_model *model);

/* Global time for a reading of wtime_now(), and in `*bound` the most that it is off. Between two
 * additions, a later reading never gets an earlier time. */
WTIME_API wtime_instant wtimep_history_map(const struct sync_history *history, wtime_instant local,
                                           wtime_span *bound);

#endif

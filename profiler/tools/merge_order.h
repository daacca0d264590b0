/* wtime-report's part in the merge that a rank asks for when it ends early; see record/stored.h. */
#ifndef WTIME_MERGE_ORDER_INCLUDED
#define WTIME_MERGE_ORDER_INCLUDED

#include "record/stored.h"

/* Before and after the merge that the file `path` orders. False on failure. */
bool wtimep_order_take(const char *folder, const char *path, struct merge_order *order);
bool wtimep_order_finish(const char *path, const struct merge_order *order);

#endif

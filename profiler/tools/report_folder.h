/* wtime-report's dealings with a folder of records, which record/stored.h describes. Each function
 * names on stderr what it finds wrong. */
#ifndef WTIME_REPORT_FOLDER_INCLUDED
#define WTIME_REPORT_FOLDER_INCLUDED

#include "record/stored.h"

struct records {
    struct record *all; /* by rank */
    size_t count;
};

/* The sound records of that run, or of the latest if `run` is empty. `only_rank` is -1 for all. */
struct records wtimep_folder_load(const char *folder, const char *run, int only_rank);
void wtimep_folder_free(struct records *records);

/* How far the ranks of a run have got with their last records. */
struct progress {
    int ended_ranks;
    uint64_t saving; /* 0 unless a rank is in the middle of that; it changes as they write */
};
struct progress wtimep_folder_progress(const char *folder, const char *run);

/* merge_order.c: before and after the merge that the file `path` orders. False on failure.
 * `is_awaited` says that a signal is ending the rank which gave the order. */
bool wtimep_order_take(const char *folder, const char *path, struct merge_order *order,
                       bool is_awaited);
bool wtimep_order_finish(const char *path, const struct merge_order *order);

#endif

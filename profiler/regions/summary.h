/* The profiles of one or more ranks, added up. Results are 0 or an errno value. */
#ifndef WTIME_SUMMARY_INCLUDED
#define WTIME_SUMMARY_INCLUDED

#include "channel.h"
#include "output/printer.h"
#include "tree.h"

/* One call path. It is sent and saved as it lies in memory, so all fields have 64 bits. */
struct region_sum {
    int64_t depth;      /* 0 for an outermost region */
    int64_t is_wrapped; /* it came from wtimep_region_add_call(), and not from the program */
    struct tally calls;
    int64_t self_ns;
    int64_t ranks;                    /* that have this path */
    int64_t rank_min_ns, rank_max_ns; /* of those ranks' totals */
    int64_t min_rank, max_rank;       /* on a tie, the lowest */
};

/* Empty when zeroed. It must not move. */
struct summary {
    struct tree tree;
    wtime_profile_summary totals; /* sums over the ranks, and so is the overhead */
    int64_t ranks;
};

/* Fills an empty summary with this process's profile. Free it even after a failure. */
int wtimep_summary_take(struct summary *summary, int rank);

/* Adds calls to the summary of that one rank, as an outermost path. */
int wtimep_summary_add_calls(struct summary *summary, int rank, const char *name,
                             const struct tally *calls);

/* `part` covers ranks above those of `summary`. */
int wtimep_summary_add(struct summary *summary, const struct summary *part);

/* Collective: leaves the sum of all ranks' summaries on rank 0. `error` is this rank's so far. */
int wtimep_summary_merge(struct summary *summary, const struct channel *channel, int error);

void wtimep_summary_free(struct summary *summary);

/* Like wtime_profile_walk(). A NULL summary is this process's profile, read without a copy. */
typedef int summary_visitor(const char *name, const struct region_sum *region, void *context);
int wtimep_summary_walk(const struct summary *summary, summary_visitor *visit, void *context);

/* Likewise for the totals, with the mean of the ranks' overheads. */
wtime_profile_summary wtimep_summary_totals(const struct summary *summary);

/* The flat form, for messages and records. The first allocates nothing; `rank` is for a NULL
 * summary. The second checks one rank's. The others need bytes that are valid, and aligned for an
 * int64_t. */
void wtimep_summary_flatten(const struct summary *summary, int rank, struct printer *printer);
bool wtimep_summary_is_valid(const void *bytes, size_t size);
uint64_t wtimep_summary_dropped(const void *bytes);
channel_absorb wtimep_summary_absorb;

#endif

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

/* As in wtime_profile_summary, which may grow. All are sums over the ranks, even the overhead. */
struct summary_totals {
    int64_t threads, unbalanced, too_deep, no_room, dropped, overhead_ns, ranks;
};

/* Empty when zeroed. It must not move. A function that only reads one takes NULL for the profile
 * of this process, which is then said to be that of `rank`. */
struct summary {
    struct summary_totals totals;
    struct tree tree;
};

/* Adds calls to the summary of that one rank, as an outermost path. */
int wtimep_summary_add_calls(struct summary *summary, int rank, const char *name,
                             const struct tally *calls);

/* `part` covers ranks above those of `summary`. */
int wtimep_summary_add(struct summary *summary, const struct summary *part, int rank);

/* Collective: leaves the sum of all ranks' summaries on rank 0. `error` is this rank's so far. */
int wtimep_summary_merge(struct summary *summary, const struct channel *channel, int error);

void wtimep_summary_free(struct summary *summary);

/* Like wtime_profile_walk(). */
typedef int summary_visitor(const char *name, const struct region_sum *region, void *context);
int wtimep_summary_walk(const struct summary *summary, int rank, summary_visitor *visit,
                        void *context);
struct summary_totals wtimep_summary_totals(const struct summary *summary);

/* The flat form, for messages and records, which begins with the totals. The first allocates
 * nothing. The second checks one rank's. The third needs valid bytes, aligned for an int64_t. */
void wtimep_summary_flatten(const struct summary *summary, int rank, struct printer *printer);
bool wtimep_summary_is_valid(const void *bytes, size_t size);
channel_absorb wtimep_summary_absorb;

#endif

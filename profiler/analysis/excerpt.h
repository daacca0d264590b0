/* The job's instants are analysed in *stretches*, each by one rank. An *excerpt* is what one record
 * has to say about a stretch, in job time and in terms that all ranks share. */
#ifndef WTIME_EXCERPT_INCLUDED
#define WTIME_EXCERPT_INCLUDED

#include "record/calls.h"
#include "regions/channel.h"

struct stretch {
    int level, first, length;
};

/* A sample. */
struct observation {
    int64_t begin_ns, end_ns;
    uint64_t site; /* its key, or 0 */
    uint32_t call; /* the key of the function */
    uint32_t place;
    float weight_ns; /* the exact time in the calls of its row, over the row's samples */
    float error_ns;  /* of the clock */
    uint32_t first_need;
    uint8_t state, flags, need_count, size_class;
};

/* Each lane has this head, and then either an observation for each instant followed by `count`
 * needs, or else `count` starts, whose instants count from the stretch's first. */
struct excerpt {
    int32_t rank, lane; /* the lane's number within its rank */
    int32_t thread, clock;
    uint32_t count;
    uint32_t has_dropped;
};

/* `instants` is the number that the whole job has at the stretch's level. */
void wtimep_excerpt_samples(const struct record *record, struct stretch stretch, int instants,
                            struct buffer *buffer);
void wtimep_excerpt_starts(const struct record *record, struct stretch stretch,
                           struct buffer *buffer);

/* The end of the record's run, in job time. */
int64_t wtimep_end_of_run(const struct record *record);

uint32_t wtimep_call_key(const char *function);
uint64_t wtimep_site_key(const struct site *site, const char *names);

#endif

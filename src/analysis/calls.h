/* What `wtime-run --report` knows of a job's MPI calls. It is one list of rows, so that the tables
 * of two ranks are merged by joining their lists and adding up the rows that have the same key. */
#ifndef WTIME_REPORT_CALLS_INCLUDED
#define WTIME_REPORT_CALLS_INCLUDED

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include "channel.h"

enum call_row_kind {
    ROW_RANK,  /* `name` is a host and `number` a rank; `total_ns` is the length of its run */
    ROW_CALL,  /* all calls of the function `name` */
    ROW_SIZE,  /* those of a collective whose size class is `number`, with their waiting */
    ROW_BLAME, /* `wait_ns` is how long the world rank `number` kept others waiting in it */
};

/* Class 0 is an empty message, and class n holds the sizes up to 2^(n-1) bytes. */
enum { UNKNOWN_SIZE_CLASS = 64, SIZE_CLASSES, CALL_NAME_BYTES = 72 };

struct call_row {
    int32_t kind, number; /* with `name`, the key */
    char name[CALL_NAME_BYTES];
    int64_t count, total_ns, wait_ns;
    int64_t bound_ns;       /* of a rank's clock */
    int64_t min_ns, max_ns; /* the least and the most `total_ns` of one rank */
    int32_t min_rank, max_rank;
    int64_t ranks; /* that have this row */
};

/* Empty when zeroed. */
struct call_table {
    struct call_row *rows;
    size_t count, capacity;
    bool is_incomplete; /* memory ran out */
};

/* Adds a row of this rank's. Only its key, counts, times and bound need to be set. */
void wtimep_calls_add(struct call_table *table, const char *name, struct call_row row);

/* After a rank's last row: makes one row of those with the same key, and sorts them by key. */
void wtimep_calls_close(struct call_table *table, int rank);

/* The wire form of a closed table is its rows. */
channel_pack wtimep_calls_pack;
channel_absorb wtimep_calls_absorb;

void wtimep_calls_free(struct call_table *table);

static inline int size_class_of(int64_t bytes)
{
    if (bytes < 0)
        return UNKNOWN_SIZE_CLASS;
    return bytes < 2 ? (int)bytes : 65 - __builtin_clzll((uint64_t)bytes - 1);
}

#endif

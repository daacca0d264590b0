/* A *record* is all that one process has measured, as a sequence of flat *blocks* that hold no
 * pointers. Saving one takes neither malloc, stdio nor a lock, so a signal handler may do it. The
 * analysis and the formats read only records, whether these come from memory or from files. */
#ifndef WTIME_RECORD_RECORD_INCLUDED
#define WTIME_RECORD_RECORD_INCLUDED

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* These numbers are stored in files. */
enum block_kind {
    BLOCK_PROCESS = 1, /* struct record_process; the first block of every record */
    BLOCK_REGIONS,     /* a summary of one rank, as wtimep_summary_flatten() gives it */
    BLOCK_EVENTS,      /* the trace; see record/stored.h */
    BLOCK_EVENT_NAMES, /* the names of its paths by number, each with its NUL */
    BLOCK_END = 31,

    /* The MPI calls of a rank; see record/calls.h. */
    BLOCK_CLOCK = 32,
    BLOCK_RUN,
    BLOCK_ROWS,
    BLOCK_SAMPLES,
    BLOCK_NEEDS,
    BLOCK_STARTS,
    BLOCK_PEERS,
    BLOCK_LANE,
    BLOCK_SITES,
    BLOCK_NAMES,

    BLOCK_CPU_TIMES = 52, /* for these two, see record/cpu_times.h */
    BLOCK_STOPS,

    BLOCK_SITE_CONTEXTS = 56, /* see record/sites.h */
    BLOCK_OPEN_CALL,          /* see record/open_call.h */

    BLOCK_OWN_PAUSES = 48 /* an int64_t: for how many nanoseconds wtime itself held the rank up */
};

/* Every text ends in a NUL, and is empty if it is not known. */
#define IS_TEXT(array) (memchr(array, '\0', sizeof(array)) != NULL)

struct record_process {
    int32_t rank, ranks;
    int64_t saved_ns;  /* wtime_now() when the saving began */
    int64_t date_s;    /* the start of the run, in seconds since 1970 */
    int64_t origin_ns; /* when MPI_Wtime read 0, on rank 0's OS clock */
    char host[72];
    char job_id[72];
    char partial[120]; /* why the run is not all there */
    char command[512];
};

/* Where the blocks go. `put` copies the bytes once, so other threads may change them meanwhile. It
 * keeps any error to itself. */
struct record_sink {
    void (*put)(struct record_sink *sink, enum block_kind kind, const void *bytes, size_t size);
};

/* The bytes are aligned for an int64_t. */
struct block {
    enum block_kind kind;
    size_t size;
    const void *bytes;
};

/* A record that has been taken or loaded, and checked. The blocks are in the order of saving. */
struct record {
    const struct record_process *process;
    const struct block *blocks;
    size_t block_count;
    char *path;   /* of the file that it was loaded from, or NULL */
    bool is_live; /* it is this process's, whose regions and trace are read where they lie */
};

/* The first block of that kind, or NULL. */
static inline const struct block *record_find(const struct record *record, enum block_kind kind)
{
    for (size_t i = 0; i < record->block_count; i++)
        if (record->blocks[i].kind == kind)
            return &record->blocks[i];
    return NULL;
}

#endif

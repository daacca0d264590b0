/* The blocks in which a rank's record keeps its MPI calls. Times are readings of wtime_now().
 *
 * BLOCK_CLOCK and BLOCK_RUN come first. Each thread that has called MPI has a *lane*, which is
 * BLOCK_SAMPLES, BLOCK_NEEDS, BLOCK_STARTS, BLOCK_ROWS, BLOCK_PEERS and BLOCK_LANE in that order.
 * BLOCK_SITES and BLOCK_NAMES come last. All of this is a stored format. */
#ifndef WTIME_RECORD_CALLS_INCLUDED
#define WTIME_RECORD_CALLS_INCLUDED

#include "record.h"
#include "regions/tree.h"

enum { FUNCTION_NAME_BYTES = 40, MAX_CPUS = 1024 };

/* No time or count is larger, so sums and differences of a few cannot overflow. It is 36 years. */
#define MAX_AMOUNT (INT64_C(1) << 60)

/* BLOCK_RUN */
struct record_run {
    int64_t epoch_ns; /* the origin of job time, on rank 0's OS clock */
    int64_t began_ns, ended_ns;
    int64_t paused_ns;   /* for how long MPI_Pcontrol had the measuring off */
    int64_t bound_ns;    /* the worst that the clock's bound has been */
    int64_t cpu_ns;      /* of all threads */
    int64_t main_cpu_ns; /* this and the next are 0 in a record that has BLOCK_CPU_TIMES */
    int64_t starved_ns;  /* for how long the main thread was ready to run, but had no CPU */
    int32_t clock;       /* the lowest rank that reads the same OS clock */
    int32_t is_threaded; /* several threads may be inside MPI at once */
    uint64_t cpus[MAX_CPUS / 64]; /* a bit for each CPU that the rank may use */
    char library[128];
};

/* An MPI's algorithm may make any collective wait for more members than its kind says.
 *
 * An operation belongs to a *stream*, in which the ranks at both ends count alike. A stream of
 * messages is one tag on one communicator, which MPI matches in order. Older records have only 13
 * such streams between two ranks, and wildcards among their starts. */
enum operation_kind {
    OP_NONE,       /* it needs no other rank */
    OP_SEND,       /* to the world rank `peer` */
    OP_RECEIVE,    /* from the world rank `peer` */
    OP_COLLECTIVE, /* it needs all members; the stream stands for the communicator */
    OP_FROM_ROOT,  /* a collective that needs the world rank `peer` */
    OP_SCAN,       /* a collective that needs the members below the member `peer` */
    OP_LOOSE,      /* a collective that need not wait for anyone */
    OP_UNKNOWN,    /* whom it needs cannot be known */
    OPERATION_KINDS
};

enum { ANY_PEER = -1, NO_ORDINAL = 0, MAX_NEEDS = 64 };
#define ANY_STREAM UINT32_MAX

/* BLOCK_NEEDS: the operations that the sampled calls had to complete. */
struct operation {
    uint32_t kind, stream;
    uint32_t ordinal; /* its place in the stream, from 1; it wraps around */
    int32_t peer;
};

/* BLOCK_STARTS: the first start in a stream after an instant. All collectives start as
 * OP_COLLECTIVE, with this rank's number in the communicator as `peer`. */
struct start {
    int64_t at_ns;
    /* The thread's time in MPI since it last met that peer or group. If a pause of wtime's own
     * since then was longer, it is minus the length of that. */
    float prior_mpi_ns;
    uint16_t first, limit; /* it is the first after each instant from `first` to `limit` - 1 */
    struct operation operation;
};

enum sample_state {
    STATE_ABSENT,    /* nothing is known, or MPI_Pcontrol had the measuring off */
    STATE_COMPUTING, /* outside MPI */
    STATE_INSIDE,    /* inside a call, which has needs if it can wait */
    STATE_POLLING,   /* likewise, in the thread's latest run of failed polls */
    STATE_UNSPLIT,   /* inside a call whose waiting cannot be told from the rest */
    STATE_WORKING,   /* inside a call that does this rank's own work, like writing to a file */
    SAMPLE_STATES
};

enum sample_flag {
    ENDS_IN_COMPLETION = 1,         /* the computing ends in a call that completes requests */
    HAS_SENDS = 1 << OP_SEND,       /* the thread has started a send since its last such call */
    HAS_RECEIVES = 1 << OP_RECEIVE, /* likewise, a receive */
    GAVE_UP = 8                     /* the latest poll of its run has failed */
};

/* BLOCK_SAMPLES: what the thread was doing at each instant. */
struct sample {
    int64_t begin_ns, end_ns; /* of the call, or of the time between two calls */
    uint32_t first_need;
    uint16_t need_count;
    uint8_t state;
    uint8_t flags;
    uint16_t row;   /* of the call */
    uint16_t site;  /* of the call, or of the one that ended the computing; from 1, or 0 for none */
    uint32_t place; /* a hash of the call's caller, or of the latest long call's */
};

/* Class 0 is an empty message, and class n holds the sizes up to 2^(n-1) bytes. */
enum { UNKNOWN_SIZE_CLASS = 64, NO_SIZE_CLASS, SIZE_CLASSES };

/* BLOCK_ROWS: the calls of one function in one size class. */
struct row {
    uint32_t key, size_class;
    int64_t count, total_ns, min_ns, max_ns; /* of the calls that are not in the regions' tree */
    int64_t tree_count, tree_ns;             /* of those that are */
    int64_t between_polls_ns;
    char function[FUNCTION_NAME_BYTES];
};

/* BLOCK_PEERS: what the thread has sent to one rank, or to all for which it had no room. */
struct traffic {
    int64_t peer; /* ANY_PEER for the latter */
    int64_t messages, bytes;
};

/* BLOCK_LANE */
struct record_lane {
    int32_t level;
    int32_t thread;  /* as wtime_trace_event has it */
    int32_t is_torn; /* the samples, needs and starts were being thinned out, and are of no use */
    int16_t is_paused;
    int16_t has_dropped; /* some starts were left out, for lack of room */
    int64_t entry_ns;    /* of the latest call, which is still open if this is after `exit_ns` */
    int64_t exit_ns;     /* of the latest call that has ended */
    int64_t polled_ns;   /* the end of the latest run of failed polls */
    int32_t peer, tag;   /* of the open call, or negative, as the program gave them */
    char function[FUNCTION_NAME_BYTES];
};

/* BLOCK_SITES. A name is an offset into BLOCK_NAMES, where 0 is the empty one. */
struct site {
    uint64_t offset; /* in the object */
    uint32_t function, object;
    uint32_t symbol, file, line; /* only for a script */
    uint32_t context;            /* a hash of its struct site_context, or 0 if it has none */
};

/* The blocks of one lane. A torn one has no samples, needs and starts. */
struct lane_blocks {
    const struct record_lane *header;
    const struct sample *samples;
    const struct operation *needs;
    const struct start *starts;
    const struct row *rows;
    const struct traffic *peers;
    size_t sample_count, need_count, start_count, row_count, peer_count;
};

/* NULL if the blocks above are all sound or all missing, and otherwise what is wrong. The other
 * functions and the analysis rely on this. */
const char *wtimep_calls_check(const struct record *record);

/* Finds the next lane after the block `*cursor`, which is 0 at first. False after the last. */
bool wtimep_calls_next_lane(const struct record *record, size_t *cursor, struct lane_blocks *lane);

/* Visits the calls that the regions' tree lacks, all of which were made outside any region. A name
 * may come several times. A nonzero result of `visit` ends the walk, and is returned. */
int wtimep_calls_walk_outside(const struct record *record,
                              int (*visit)(const char *name, const struct tally *calls,
                                           void *context),
                              void *context);

static inline bool may_use_cpu(const struct record_run *run, int cpu)
{
    return cpu < MAX_CPUS && run->cpus[cpu / 64] >> cpu % 64 & 1;
}

static inline bool is_work(unsigned state)
{
    return state == STATE_COMPUTING || state == STATE_WORKING;
}

static inline bool is_message(struct operation operation)
{
    return operation.kind == OP_SEND || operation.kind == OP_RECEIVE;
}

static inline bool is_collective(struct operation operation)
{
    return operation.kind >= OP_COLLECTIVE && operation.kind <= OP_LOOSE;
}

static inline bool lane_is_in_call(const struct record_lane *lane)
{
    return lane->entry_ns > lane->exit_ns && !lane->is_paused;
}

static inline unsigned size_class_of(int64_t bytes)
{
    if (bytes < 0)
        return UNKNOWN_SIZE_CLASS;
    return bytes < 2 ? (unsigned)bytes : 65 - (unsigned)__builtin_clzll((uint64_t)bytes - 1);
}

#endif

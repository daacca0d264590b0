/* Who waited for whom at each instant of a stretch, and who caused that. A *node* is one thread at
 * one instant, and its *edge* leads to the thread whose start it waited for. */
#ifndef WTIME_GRAPH_INCLUDED
#define WTIME_GRAPH_INCLUDED

#include "excerpt.h"
#include "regions/arena.h"

enum outcome {
    OUTCOME_OPEN,   /* not worked out yet */
    OUTCOME_ABSENT, /* the rank was not measured */
    OUTCOME_TRANSFER,
    OUTCOME_UNSPLIT,
    OUTCOME_LISTENING,  /* in a thread that holds up nobody; it counts as unsplit */
    OUTCOME_WAIT,       /* with no cause: behind a transfer, or within the clock's error */
    OUTCOME_SERIALIZED, /* a wait among ranks that take turns */
    OUTCOME_CAUSED
};

/* What became of one sample inside MPI. */
struct verdict {
    uint64_t site, cause_site;
    int32_t rank, thread, cause;
    int32_t lane, cause_lane; /* their numbers within their ranks */
    uint32_t call;
    float weight_ns;
    uint16_t instant;
    uint8_t outcome, size_class;
    uint64_t episode; /* one bit, which is the same for one spell of the cause's computing */
};

/* The `prior_mpi_ns` of an edge that stands for a thread's coming back to MPI. */
#define NO_START (-1.0F)

/* Lanes are numbered from 1 here, so that 0 is none. */
struct node {
    int64_t start_ns; /* the edge: when the start came, after how much time in MPI, and from which
                         lane */
    float prior_mpi_ns;
    uint32_t to;
    uint32_t first_back; /* in a rank's first lane: which of its lanes is next inside MPI */
    uint32_t last_link;  /* the last lane that has an edge, on the way from here */
    uint32_t cause;      /* the lane */
    uint16_t cause_instant;
    uint8_t outcome;
    bool is_idle; /* it only seems to compute, while another thread has its turn at MPI */
};

struct graph_lane {
    struct excerpt head;
    struct observation *seen;
    struct operation *needs;
    struct node *nodes;
    uint16_t *inside; /* the instants at which it was inside MPI */
    uint16_t *waits;  /* how many of the first n of those are not transfer */
    int inside_count;
    uint64_t walk;    /* the last that came here */
    bool is_listener; /* it sits in MPI while its rank's main thread goes on; see threads.c */
};

/* Set the first three members and zero the rest, then make the calls below in their order. */
struct graph {
    struct stretch stretch;
    int ranks;
    size_t lane_capacity;

    struct arena arena;
    struct graph_lane *lanes;
    uint32_t lane_count;
    struct {
        uint32_t first, count;
    } * of_rank;
    uint64_t *awaited;   /* a Bloom filter of the notes that collectives wait for */
    struct buffer notes; /* the starts that are addressed to nobody in particular */
    float worst_error_ns;
    bool awaits_any_tag;
};

/* edges.c. The excerpts come in the order of the ranks. */
void wtimep_graph_add_samples(struct graph *graph, const char *bytes, const char *end);
void wtimep_graph_add_starts(struct graph *graph, const char *bytes, const char *end);
void wtimep_graph_connect(struct graph *graph);

/* threads.c: finds the listeners, and passes each wait on to the threads that it holds up. */
void wtimep_graph_join_threads(struct graph *graph);

/* causes.c: adds the verdicts to the buffer, in the order of their instants. */
void wtimep_graph_judge(struct graph *graph, struct buffer *verdicts);

void wtimep_graph_free(struct graph *graph);

/* By how much the two lanes' clocks may differ at that instant. */
static inline float clock_error_ns(const struct graph_lane *one, const struct graph_lane *other,
                                   int instant)
{
    if (one->head.clock == other->head.clock)
        return 0;
    return one->seen[instant].error_ns + other->seen[instant].error_ns;
}

#endif

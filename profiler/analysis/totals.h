/* What rank 0 adds up on the way to the findings: first every record's exact totals (totals.c),
 * then every verdict (waiting.c). From that it draws the conclusions (conclusions.c). */
#ifndef WTIME_TOTALS_INCLUDED
#define WTIME_TOTALS_INCLUDED

#include <wtime.h>

#include "base/numbers.h"
#include "findings.h"
#include "graph.h"
#include "record/cpu_times.h"
#include "regions/map.h"

/* A rank may be late in only a part of the run. So the run is cut into this many phases, and each
 * is also judged by itself. */
enum { PHASES = 4, WHOLE_RUN = PHASES };

/* The waiting in some calls, as a share of their exact time. The samples of one instant depend on
 * each other, so the error is found from each instant's sums. */
struct share {
    double wait, all;
    double wait_squares, products, all_squares;
    double latest_wait, latest_all;
    int instant;
};

/* The evidence against a rank is counted in one of two units. Counting instants tells lateness from
 * the noise of sampling. Counting *episodes* of lateness, each of which may span many instants,
 * also tells it from the program's own noise. */
enum unit { INSTANTS, EPISODES, UNITS };

/* The waiting that a rank or a host has caused in each phase. `squares` sums the square of what it
 * caused in each unit of evidence, and `latest` is what it has caused in the current unit. */
struct blame {
    double caused[WHOLE_RUN + 1], squares[UNITS][WHOLE_RUN + 1];
    double latest[UNITS];
    double own_wait_ns; /* its own waiting, in the whole run */
    uint64_t episodes;  /* of the latest instant */
    int instant;
};

struct call_sums {
    struct keyed keyed;
    struct call_finding finding;
    struct share waiting;
    double transfer_ns, most_caused_ns;
    int64_t rank_ns; /* of the record that is being added */
    bool is_in_record;
};

struct size_sums {
    struct keyed keyed; /* the call's key, and the size class */
    struct size_finding finding;
    double wait_ns, split_ns;
    int instants, latest_instant;
};

struct site_sums {
    struct keyed keyed;
    struct site_finding finding;
    double computing_ns; /* of all ranks, before this site */
    int ranks;           /* that have it */
};

struct host_sums {
    struct keyed keyed;
    const char *name;
    int ranks;
    struct blame blame;
    struct {
        float ranks, use; /* how many ranks the CPU has, and how much of its time they take */
    } * cpus;
};

struct thread_sums {
    struct cpu_times times;
    double involved_ns; /* its time in MPI, plus the waiting that it caused */
};

struct rank_sums {
    struct host_sums *host;
    const struct record_run *run;
    struct blame blame;
    double queued_while_ready; /* the share without a CPU of the time in which it was not blocked */
    struct late_finding *late; /* or NULL */
    struct cause_sums *extra_work; /* of a late rank: the site where it is furthest behind */
    double most_in_call_ns, most_at_site_ns;
    struct thread_sums *threads; /* the main thread is the last */
    int thread_count;

    /* Threads that are in MPI at once hold their rank up only once, so its samples in MPI are also
     * counted by their instants. */
    int samples, instants, latest_instant;
    double listening_ns, left_out_ns; /* in MPI: in listeners, and else at instants left out */
    double compared_compute_ns;       /* at the instants that are not left out */

    const struct stop *stops;
    size_t stop_count;
    int off_instants; /* at which MPI_Pcontrol had it switched off */
};

/* Ranks are compared over the same stretch of time. So an instant is *left out* for all of them if
 * MPI_Pcontrol had one switched off, or if the whole job was suspended. */
struct instant_sums {
    int stopped_ranks;
    bool has_stopped_call, is_paused, is_suspended;
};

/* What a rank has caused in one function, or before one site. */
struct cause_sums {
    struct keyed keyed; /* the rank, and the key of the call or the site */
    double caused_ns;
    double computing_ns; /* before the site */
};

/* What rank 0 tells the others, so that each can find the instants that it has to analyse. */
struct plan {
    int ranks, level, instants;
    int64_t lanes, end_ns;
};

/* Set the first three members, and zero the rest. */
struct totals {
    struct findings *findings;
    struct arena *arena; /* that of the findings, which holds all but the buffers */
    bool wants_marks;
    struct plan plan;
    int64_t epoch_ns;
    struct rank_sums *ranks;
    struct map calls, sizes, sites, hosts, causes_by_call, causes_by_site;
    struct buffer blocks, peers, marks;
    struct share waiting;
    int64_t messages, bytes; /* point-to-point */
    struct instant_sums *instants;
    int compared_instants; /* those that are not left out */
    int sleeping_ranks;    /* those that were blocked for most of their time outside MPI */
    int mark_level;        /* only the instants of this level are marked */
};

/* totals.c: what a rank sends of its record, and the adding of that. */
void wtimep_pack_totals(const struct record *record, struct buffer *buffer);
void wtimep_add_totals(struct totals *totals, const char *bytes, const char *end);

/* peers.c */
void wtimep_add_traffic(struct totals *totals, const struct record *record);
void wtimep_list_peers(struct totals *totals);

/* reasons.c */
void wtimep_add_cpu_times(struct totals *totals, const struct record *record);
void wtimep_find_reasons(struct totals *totals);

/* waiting.c: the first two come once, after all totals. Verdicts come in the order of time. */
void wtimep_plan_slices(struct totals *totals);
void wtimep_find_suspensions(struct totals *totals);
void wtimep_add_verdicts(struct totals *totals, const char *bytes, const char *end);
double wtimep_share_error_ns(struct share *share);

/* conclusions.c, which calls late.c, extra_work.c and losses.c. */
void wtimep_conclude(struct totals *totals);
void wtimep_name_late_ranks(struct totals *totals);
void wtimep_find_extra_work(struct totals *totals);
void wtimep_weigh_losses(struct totals *totals);

/* wtimep_map_at() for one of the maps above. */
static inline void *totals_at(struct totals *totals, struct map *map, uint64_t key, uint64_t subkey,
                              size_t size)
{
    return wtimep_map_at(map, totals->arena, key, subkey, size);
}

/* Both saturate, since a damaged record may hold anything. */
static inline void add_ns(int64_t *sum, int64_t ns)
{
    *sum = wtime_span_add(wtime_span_from_ns(*sum), wtime_span_from_ns(ns)).ns;
}

static inline int64_t whole_ns(double ns)
{
    return wtime_span_scale(wtime_span_from_ns(1), ns).ns;
}

#endif

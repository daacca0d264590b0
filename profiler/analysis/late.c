/* Which ranks to call late, and when they were.
 *
 * Every wait has a cause, even in a balanced program, where each rank happens to be last now and
 * then. So a rank is named only if it *stands out*, over the whole run or in one phase: it causes
 * several times what the typical other rank does, on more evidence than chance would give any of
 * the ranks, and those that stand out cost the job a share of its time that matters. */
#include "private_config.h"

#include <math.h>
#include <stdlib.h>

#include "totals.h"

enum {
    MINOR_PART = 10,      /* the named ranks together have to cause this part of the waiting */
    CLEAR_GAIN_PART = 20, /* a rank that waits for this part of the run would clearly gain */
    EVIDENCE = 5          /* the odds against chance are at least e to this power */
};

/* A rank stands out if it meets one of these criteria. It causes `ratio` times the waiting that the
 * typical rank does, and all such ranks together cost the share `cost` of the job's time. By the
 * first criterion one episode is enough, so that has to cost `least_ns`, which is more than a
 * scheduler or a hypervisor takes from a rank at once. */
static const struct criterion {
    double ratio, cost, least_ns;
    enum unit unit;
    bool is_for_phases;
} CRITERIA[] = {{8, 0.01, 30e6, INSTANTS, false},
                {8, 0.01, 0, EPISODES, false},
                {2, 0.05, 0, EPISODES, false},
                {8, 0.01, 0, EPISODES, true}};

/* A rank, or a host with its waiting divided among its ranks. */
struct candidate {
    const struct blame *blame;
    int ranks;
    double each_ns;
    bool stands_out;
    struct rank_sums *rank;
    const struct host_sums *host;
};

/* One phase or the whole run, with the candidates that are compared in it. */
struct period {
    const struct findings *job;
    struct candidate *candidates;
    size_t count;
    int phase;
    double caused_ns; /* by all of them */
};

static int worst_first(const void *first, const void *second)
{
    const struct candidate *a = first, *b = second;

    if (a->each_ns != b->each_ns)
        return a->each_ns > b->each_ns ? -1 : 1;
    return (a->blame > b->blame) - (a->blame < b->blame);
}

/* Chernoff's bound on the chance that a candidate gets so large a share of that many draws,
 * allowing for all the candidates that could have been unlucky. */
static bool is_beyond_chance(const struct period *period, const struct candidate *candidate,
                             enum unit unit)
{
    const double caused_ns = candidate->blame->caused[period->phase];
    const double hits = caused_ns * caused_ns / candidate->blame->squares[unit][period->phase];
    const double share = caused_ns / period->caused_ns;
    const double fair = (double)candidate->ranks / period->job->present_ranks;
    const double divergence =
        share * log(share / fair) + (share < 1 ? (1 - share) * log((1 - share) / (1 - fair)) : 0);

    return share > fair && hits / share * divergence > log((double)period->count) + EVIDENCE;
}

/* Curing the first `above` candidates saves no rank more than it has waited. So where most others
 * hardly wait, as the workers of a task farm, there is nothing to gain. */
static bool have_most_waited(const struct period *period, size_t above)
{
    const struct candidate *candidates = period->candidates;
    double share_ns = 0;
    size_t count = 0;

    for (size_t i = 0; i < above; i++)
        share_ns += candidates[i].blame->caused[WHOLE_RUN] / period->job->present_ranks;

    const double least_ns = fmin(share_ns / 2, (double)period->job->compared_ns / CLEAR_GAIN_PART);

    for (size_t i = above; i < period->count; i++)
        count += candidates[i].blame->own_wait_ns / candidates[i].ranks >= least_ns;
    return 2 * count > period->count - above;
}

/* The candidates are sorted. The typical one is the median of all but the worst. */
static void apply(const struct period *period, const struct criterion *criterion)
{
    const struct findings *job = period->job;
    struct candidate *candidates = period->candidates;
    const double typical_ns = candidates[(period->count + 1) / 2].each_ns;
    double cost_ns = 0;
    size_t above = 0;

    for (; above < period->count && candidates[above].each_ns > criterion->ratio * typical_ns;
         above++)
        if (is_beyond_chance(period, &candidates[above], criterion->unit))
            cost_ns += (candidates[above].each_ns - typical_ns) * candidates[above].ranks;
    if (cost_ns >= criterion->least_ns &&
        cost_ns >= criterion->cost * (double)job->compared_ns * job->present_ranks &&
        cost_ns >= (double)job->wait_ns / MINOR_PART && have_most_waited(period, above))
        for (size_t i = 0; i < above; i++)
            candidates[i].stands_out |= is_beyond_chance(period, &candidates[i], criterion->unit);
}

static void compare(struct period period)
{
    for (struct candidate *candidate = period.candidates;
         candidate < period.candidates + period.count; candidate++) {
        period.caused_ns += candidate->blame->caused[period.phase];
        candidate->each_ns = candidate->blame->caused[period.phase] / candidate->ranks;
    }
    qsort(period.candidates, period.count, sizeof *period.candidates, worst_first);
    for (size_t i = 0; i < sizeof CRITERIA / sizeof *CRITERIA; i++)
        if (CRITERIA[i].is_for_phases == (period.phase != WHOLE_RUN))
            apply(&period, &CRITERIA[i]);
}

/* The whole run comes last, so that the candidates end in its order. */
static void compare_all(const struct findings *job, struct candidate *candidates, size_t count)
{
    for (int phase = 0; phase <= WHOLE_RUN && count > 1; phase++)
        compare((struct period){job, candidates, count, phase, 0});
}

/* The shortest range of slices with nine tenths of what the rank caused. */
static void find_when(const struct findings *job, struct late_finding *late)
{
    const struct cell *cells = &job->cells[(size_t)late->rank * job->slice_count];
    size_t best_first = 0, best_count = job->slice_count;

    for (size_t first = 0; first < job->slice_count; first++) {
        double sum_ns = 0;

        for (size_t count = 1; count < best_count && first + count <= job->slice_count; count++) {
            sum_ns += cells[first + count - 1].caused;
            if (sum_ns >= 0.9 * (double)late->caused_ns) {
                best_first = first;
                best_count = count;
            }
        }
    }

    const struct slice_finding *last = &job->slices[best_first + best_count - 1];

    late->is_late_throughout = 10 * best_count >= 7 * job->slice_count;
    late->from_ns = job->slices[best_first].start_ns;
    late->until_ns = last->start_ns + last->length_ns;
}

static void name_rank(struct totals *totals, struct rank_sums *rank)
{
    struct findings *job = totals->findings;
    const int number = (int)(rank - totals->ranks);
    const double caused_ns = rank->blame.caused[WHOLE_RUN];
    const double variance =
        rank->blame.squares[INSTANTS][WHOLE_RUN] - caused_ns * caused_ns / job->instants;

    job->per_rank[number].is_late = true;
    rank->late = &job->late[job->late_count++];
    *rank->late = (struct late_finding){.rank = number,
                                        .caused_ns = job->per_rank[number].caused_ns,
                                        .error_ns = whole_ns(sqrt(fmax(variance, 0))),
                                        .function = ""};
    find_when(job, rank->late);
}

/* A host is not named if one late rank causes three quarters of its share. */
static void name_host(struct totals *totals, struct candidate *candidates)
{
    struct findings *job = totals->findings;
    size_t count = 0;

    EACH_VALUE (struct host_sums, host, totals->hosts)
        candidates[count++] = (struct candidate){&host->blame, host->ranks, .host = host};
    compare_all(job, candidates, count);
    if (count < 2 || !candidates[0].stands_out || candidates[1].stands_out)
        return;

    const struct rank_sums *worst = job->late_count ? &totals->ranks[job->late[0].rank] : NULL;

    if (!worst || (worst->host == candidates[0].host &&
                   worst->blame.caused[WHOLE_RUN] < 0.75 * candidates[0].blame->caused[WHOLE_RUN]))
        job->late_host = candidates[0].host->name;
}

void wtimep_name_late_ranks(struct totals *totals)
{
    struct findings *job = totals->findings;
    const size_t present = (size_t)job->present_ranks;
    struct candidate *candidates =
        wtimep_arena_array(totals->arena, present, sizeof *candidates, NULL);
    size_t count = 0;

    job->late = wtimep_arena_array(totals->arena, present, sizeof *job->late, NULL);
    if (totals->arena->is_incomplete)
        return;
    for (struct rank_sums *rank = totals->ranks; rank < totals->ranks + job->ranks; rank++)
        if (rank->run)
            candidates[count++] = (struct candidate){&rank->blame, 1, .rank = rank};
    /* If most time went to calls that never ended, or that needed a rank without a record, whoever
     * was late in the rest is likely to be only a victim. */
    if (job->unsplit_ns - job->left_out_ns > job->wait_ns &&
        (job->partial || job->present_ranks < job->ranks))
        return;
    compare_all(job, candidates, count);
    for (size_t i = 0; i < count; i++)
        if (candidates[i].stands_out)
            name_rank(totals, candidates[i].rank);
    name_host(totals, candidates);
}

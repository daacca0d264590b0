/* Which ranks to call late, and when they were.
 *
 * Every wait has a cause, even in a balanced program, where each rank happens to be last now and
 * then. So a rank is named only if it *stands out*, over the whole run or in one phase: it causes
 * several times what the typical other rank does, on more evidence than chance would give any of
 * the ranks, and those that stand out cost the job a share of its time that matters. */
#include "private_config.h"

#include <math.h>
#include <stdlib.h>

#include "ledger.h"

enum {
    WHOLE_RUN = PHASES,
    MINOR_PART =
        10,      /* ranks that together cause less than this part of the waiting are no answer */
    EVIDENCE = 5 /* the odds against chance are at least e to this power */
};

/* The ways to stand out: how many times the typical rank's waiting a rank has to cause, the part of
 * the job's time that all such ranks together have to cost, and in what the evidence is counted. A
 * lead that is clear over the whole run needs no repetition, if it costs more than `least_ns`,
 * which is what a scheduler or a hypervisor may take from a rank at once. */
static const struct standard {
    double ratio, cost, least_ns;
    enum unit unit;
    bool is_for_phases;
} STANDARDS[] = {{8, 0.01, 30e6, INSTANTS, false},
                 {8, 0.01, 0, EPISODES, false},
                 {2, 0.05, 0, EPISODES, false},
                 {8, 0.01, 0, EPISODES, true}};

/* A rank, or a host with its waiting divided among its ranks. */
struct suspect {
    const struct blame *blame;
    int ranks;
    double each_ns;
    bool stands_out;
    struct rank_sums *rank;
    const struct host_sums *host;
};

/* The judging of one phase, or of the whole run. */
struct trial {
    const struct findings *job;
    struct suspect *suspects;
    size_t count;
    int phase;
    double caused_ns; /* by all of them */
};

static double sum_in(const double *by_phase, int phase)
{
    double sum = 0;

    for (int i = 0; i < PHASES; i++)
        sum += phase == WHOLE_RUN || phase == i ? by_phase[i] : 0;
    return sum;
}

static int worst_first(const void *first, const void *second)
{
    const struct suspect *a = first, *b = second;

    if (a->each_ns != b->each_ns)
        return a->each_ns > b->each_ns ? -1 : 1;
    return (a->blame > b->blame) - (a->blame < b->blame);
}

/* Chernoff's bound on the chance that a suspect gets so large a share of that many trials, allowing
 * for all the suspects that could have been unlucky. */
static bool is_beyond_chance(const struct trial *trial, const struct suspect *suspect,
                             enum unit unit)
{
    const double caused_ns = sum_in(suspect->blame->caused, trial->phase);
    const double hits = caused_ns * caused_ns / sum_in(suspect->blame->squares[unit], trial->phase);
    const double share = caused_ns / trial->caused_ns;
    const double fair = (double)suspect->ranks / trial->job->present_ranks;
    const double divergence =
        share * log(share / fair) + (share < 1 ? (1 - share) * log((1 - share) / (1 - fair)) : 0);

    return share > fair && hits / share * divergence > log((double)trial->count) + EVIDENCE;
}

/* The suspects are sorted. The typical one is the median of all but the worst. */
static void apply(const struct trial *trial, const struct standard *standard)
{
    struct suspect *suspects = trial->suspects;
    const double typical_ns = suspects[(trial->count + 1) / 2].each_ns;
    double cost_ns = 0;
    size_t above = 0;

    for (; above < trial->count && suspects[above].each_ns > standard->ratio * typical_ns; above++)
        if (is_beyond_chance(trial, &suspects[above], standard->unit))
            cost_ns += (suspects[above].each_ns - typical_ns) * suspects[above].ranks;
    if (cost_ns >= standard->least_ns &&
        cost_ns >= standard->cost * (double)trial->job->rank_time_ns &&
        cost_ns >= (double)trial->job->wait_ns / MINOR_PART)
        for (size_t i = 0; i < above; i++)
            suspects[i].stands_out |= is_beyond_chance(trial, &suspects[i], standard->unit);
}

static void judge(struct trial trial)
{
    for (struct suspect *suspect = trial.suspects; suspect < trial.suspects + trial.count;
         suspect++) {
        trial.caused_ns += sum_in(suspect->blame->caused, trial.phase);
        suspect->each_ns = sum_in(suspect->blame->caused, trial.phase) / suspect->ranks;
    }
    qsort(trial.suspects, trial.count, sizeof *trial.suspects, worst_first);
    for (size_t i = 0; i < sizeof STANDARDS / sizeof *STANDARDS; i++)
        if (STANDARDS[i].is_for_phases == (trial.phase != WHOLE_RUN))
            apply(&trial, &STANDARDS[i]);
}

/* The whole run comes last, so that the suspects end in its order. */
static void judge_all(const struct findings *job, struct suspect *suspects, size_t count)
{
    for (int phase = 0; phase <= WHOLE_RUN && count > 1; phase++)
        judge((struct trial){job, suspects, count, phase, 0});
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

static void name_rank(struct ledger *ledger, struct rank_sums *rank)
{
    struct findings *job = ledger->findings;
    const int number = (int)(rank - ledger->ranks);
    const double caused_ns = caused_in_all(&rank->blame);
    const double variance =
        sum_in(rank->blame.squares[INSTANTS], WHOLE_RUN) - caused_ns * caused_ns / job->instants;

    job->per_rank[number].is_late = true;
    rank->late = &job->late[job->late_count++];
    *rank->late = (struct late_finding){.rank = number,
                                        .caused_ns = job->per_rank[number].caused_ns,
                                        .error_ns = whole_ns(sqrt(fmax(variance, 0))),
                                        .function = ""};
    find_when(job, rank->late);
}

/* One late rank does not make its host late. */
static void name_host(struct ledger *ledger, struct suspect *suspects)
{
    struct findings *job = ledger->findings;
    size_t count = 0;

    EACH_VALUE (struct host_sums, host, ledger->hosts)
        suspects[count++] = (struct suspect){&host->blame, host->ranks, .host = host};
    judge_all(job, suspects, count);
    if (count < 2 || !suspects[0].stands_out || suspects[1].stands_out)
        return;

    const struct rank_sums *worst = job->late_count ? &ledger->ranks[job->late[0].rank] : NULL;

    if (!worst || (worst->host == suspects[0].host &&
                   caused_in_all(&worst->blame) < 0.75 * caused_in_all(suspects[0].blame)))
        job->late_host = suspects[0].host->name;
}

void wtimep_name_late_ranks(struct ledger *ledger)
{
    struct findings *job = ledger->findings;
    const size_t present = (size_t)job->present_ranks;
    struct suspect *suspects = wtimep_ledger_allocate(ledger, present, sizeof *suspects, NULL);
    size_t count = 0;

    job->late = wtimep_ledger_allocate(ledger, present, sizeof *job->late, NULL);
    if (ledger->is_incomplete)
        return;
    for (struct rank_sums *rank = ledger->ranks; rank < ledger->ranks + job->ranks; rank++)
        if (rank->run)
            suspects[count++] = (struct suspect){&rank->blame, 1, .rank = rank};
    /* If most time went to calls that never ended, or that needed a rank without a record, whoever
     * was late in the rest is likely to be only a victim. */
    if (job->unsplit_ns - job->left_out_ns > job->wait_ns &&
        (job->partial || job->present_ranks < job->ranks))
        return;
    judge_all(job, suspects, count);
    for (size_t i = 0; i < count; i++)
        if (suspects[i].stands_out)
            name_rank(ledger, suspects[i].rank);
    name_host(ledger, suspects);
}

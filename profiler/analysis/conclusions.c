/* From the totals to the lists and figures of the findings. */
#include "private_config.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "record/instants.h"
#include "totals.h"

enum {
    MAX_SITES_LISTED = 50,
    ENOUGH_INSTANTS = 25, /* for a share to be known within a tenth of the whole */
    UNSPLIT_PART = 20, /* with more of its time unsplit, the rest is not a collective's own cost */
    BRIEF_NS = 50000000,      /* the system counts CPU times in ticks and slices of up to 10 ms */
    LEAST_COMPARED_PART = 100 /* of the run, for the efficiencies to mean anything */
};

static int longest_first(const void *first, const void *second)
{
    const struct call_finding *a = first, *b = second;

    if (a->total_ns != b->total_ns)
        return a->total_ns > b->total_ns ? -1 : 1;
    return strcmp(a->name, b->name);
}

static void list_sizes(struct totals *totals, struct call_sums *call)
{
    struct size_finding sizes[NO_SIZE_CLASS];
    size_t count = 0;

    for (unsigned size_class = 0; size_class < NO_SIZE_CLASS; size_class++) {
        struct size_sums *size = totals_at(totals, &totals->sizes, call->keyed.key, size_class, 0);

        if (!size)
            continue;
        size->finding.max_bytes =
            size_class == UNKNOWN_SIZE_CLASS ? -1 : (int64_t)((UINT64_C(1) << size_class) / 2);
        size->finding.wait_ns = min64(whole_ns(size->wait_ns), size->finding.total_ns);
        size->finding.has_few_samples =
            size->instants < ENOUGH_INSTANTS ||
            size->split_ns < (1 - 1.0 / UNSPLIT_PART) * (double)size->finding.total_ns;
        sizes[count++] = size->finding;
    }
    call->finding.sizes = wtimep_arena_array(totals->arena, count, sizeof *sizes, sizes);
    call->finding.size_count = count;
}

/* The unsplit time is what is left, so it includes the calls that no sample fell into. */
static void split_call(struct totals *totals, struct call_sums *call)
{
    struct findings *job = totals->findings;
    struct call_finding *finding = &call->finding;
    int64_t all_ns = finding->total_ns;

    add_ns(&all_ns, finding->between_polls_ns);
    list_sizes(totals, call);
    for (size_t i = 0; finding->sizes && i < finding->size_count; i++)
        add_ns(&finding->wait_ns, finding->sizes[i].wait_ns);
    if (!finding->size_count)
        finding->wait_ns = min64(whole_ns(call->waiting.wait), all_ns);
    finding->transfer_ns = min64(whole_ns(call->transfer_ns), all_ns - finding->wait_ns);
    finding->error_ns = whole_ns(wtimep_share_error_ns(&call->waiting));
    finding->unsplit_ns = all_ns - finding->wait_ns - finding->transfer_ns;
    finding->last_rank = NO_RANK;
    add_ns(&job->wait_ns, finding->wait_ns);
    add_ns(&job->transfer_ns, finding->transfer_ns);
    add_ns(&job->unsplit_ns, finding->unsplit_ns);
}

static int heaviest_first(const void *first, const void *second)
{
    const struct site_finding *a = first, *b = second;
    const double a_ns = (double)a->wait_ns + (double)a->caused_ns;
    const double b_ns = (double)b->wait_ns + (double)b->caused_ns;

    return (a_ns < b_ns) - (a_ns > b_ns);
}

static void list_sites(struct totals *totals)
{
    struct findings *job = totals->findings;

    job->sites = wtimep_arena_array(totals->arena, totals->sites.count, sizeof *job->sites, NULL);
    if (!job->sites)
        return;
    EACH_VALUE (struct site_sums, site, totals->sites)
        if (site->finding.wait_ns || site->finding.caused_ns)
            job->sites[job->site_count++] = site->finding;
    qsort(job->sites, job->site_count, sizeof *job->sites, heaviest_first);
    job->site_count = (size_t)min64((int64_t)job->site_count, MAX_SITES_LISTED);
}

/* Finds the function and the site at which each late rank causes the most waiting. A function gets
 * the rank that causes most of its waiting, but only if that rank is late. */
static void place_late_ranks(struct totals *totals)
{
    EACH_VALUE (struct cause_sums, cause, totals->causes_by_call) {
        struct rank_sums *rank = &totals->ranks[cause->keyed.key];
        struct call_sums *call = totals_at(totals, &totals->calls, cause->keyed.subkey, 0, 0);

        if (call && cause->caused_ns > call->most_caused_ns) {
            call->most_caused_ns = cause->caused_ns;
            call->finding.last_rank = rank->late ? rank->late->rank : NO_RANK;
        }
        if (call && rank->late && cause->caused_ns > rank->most_in_call_ns) {
            rank->most_in_call_ns = cause->caused_ns;
            rank->late->function = call->finding.name;
        }
    }
    EACH_VALUE (struct cause_sums, cause, totals->causes_by_site) {
        struct rank_sums *rank = &totals->ranks[cause->keyed.key];
        struct site_sums *site = totals_at(totals, &totals->sites, cause->keyed.subkey, 0, 0);

        if (rank->late && cause->caused_ns > rank->most_at_site_ns) {
            rank->most_at_site_ns = cause->caused_ns;
            rank->late->site = &site->finding;
        }
    }
}

/* A slice gets the rank that causes most of its waiting, if that rank is late and costs it 1%. */
static void sum_slice(const struct totals *totals, size_t number)
{
    const struct findings *job = totals->findings;
    struct slice_finding *slice = &job->slices[number];
    double mpi_ns = 0, wait_ns = 0, most_ns = (double)slice->length_ns * job->present_ranks / 100;

    for (int rank = 0; rank < job->ranks; rank++) {
        const struct cell *cell = &job->cells[(size_t)rank * job->slice_count + number];

        if (!job->per_rank[rank].is_present)
            continue;
        mpi_ns += cell->mpi;
        wait_ns += cell->wait;
        if (cell->caused > most_ns) {
            most_ns = cell->caused;
            slice->late_rank = totals->ranks[rank].late ? rank : NO_RANK;
        }
    }
    slice->mpi_ns = whole_ns(mpi_ns);
    slice->wait_ns = whole_ns(wait_ns);
}

static double ratio(double part, double whole)
{
    return whole > 0 ? part / whole : 1;
}

/* Exact times are scaled by counts of samples, so they stay exact if the rank has one thread and
 * nothing is left out. Returns for how long the rank's calls held it up in the compared stretch. */
static double sum_rank(struct totals *totals, struct rank_sums *sums, struct rank_finding *rank)
{
    struct findings *job = totals->findings;
    const double compared = ratio(totals->compared_instants, job->instants - sums->off_instants);
    const double once = ratio(sums->instants, sums->samples);
    const double mpi_ns = fmax((double)rank->mpi_ns - sums->listening_ns, 0);
    const double held_up_ns = once * fmax(mpi_ns - sums->left_out_ns, 0);

    sums->compared_compute_ns = fmax(compared * (double)rank->compute_ns - held_up_ns, 0);
    rank->compute_ns = max64(rank->compute_ns - whole_ns(once * mpi_ns), 0);
    rank->wait_ns = min64(whole_ns(sums->blame.own_wait_ns), rank->mpi_ns);
    rank->caused_ns = min64(whole_ns(sums->blame.caused[WHOLE_RUN]), job->wait_ns);
    job->compared_ns = max64(job->compared_ns, whole_ns(compared * (double)rank->run_ns));
    add_ns(&job->left_out_ns, whole_ns(sums->listening_ns + sums->left_out_ns));
    return held_up_ns;
}

static void sum_ranks(struct totals *totals)
{
    struct findings *job = totals->findings;
    double compute_ns = 0, most_compute_ns = 0, held_up_ns = 0;
    int64_t whole_run_ns = 0;

    for (const struct instant_sums *at = totals->instants; at < totals->instants + job->instants;
         at++) {
        totals->compared_instants += !at->is_paused && !at->is_suspended;
        job->suspended_ns +=
            at->is_suspended && !at->is_paused ? stratum_ns(totals->plan.level) : 0;
    }
    for (int i = 0; i < job->ranks; i++) {
        struct rank_sums *rank = &totals->ranks[i];

        if (!rank->run)
            continue;
        held_up_ns += sum_rank(totals, rank, &job->per_rank[i]) / job->present_ranks;
        compute_ns += rank->compared_compute_ns / job->present_ranks;
        most_compute_ns = fmax(most_compute_ns, rank->compared_compute_ns);
        whole_run_ns = max64(whole_run_ns, rank->run->ended_ns - rank->run->began_ns);
    }
    if (job->paused_ns)
        job->paused_ns = whole_run_ns - job->compared_ns - job->suspended_ns;
    job->is_brief = job->compared_ns < BRIEF_NS;
    job->load_balance = ratio(compute_ns, most_compute_ns);
    job->communication = ratio(most_compute_ns, (double)job->compared_ns);
    job->parallel = job->load_balance * job->communication;
    if (job->compared_ns < job->wall_ns / LEAST_COMPARED_PART)
        job->load_balance = job->communication = job->parallel = -1;
    job->left_out_ns = min64(job->left_out_ns, job->unsplit_ns);
    job->caused_ns = min64(job->caused_ns, job->wait_ns);
    job->serialized_ns = min64(job->serialized_ns, job->wait_ns - job->caused_ns);
    job->mpi_share = fmin(held_up_ns / fmax((double)job->compared_ns, 1), 1);

    const double caused =
        (double)job->caused_ns / fmax((double)(job->mpi_ns - job->left_out_ns), 1);

    job->balanced_ns = max64(job->wall_ns - whole_ns(held_up_ns * caused), 0);
}

void wtimep_conclude(struct totals *totals)
{
    struct findings *job = totals->findings;

    EACH_VALUE (struct call_sums, call, totals->calls)
        split_call(totals, call);
    job->error_ns = whole_ns(wtimep_share_error_ns(&totals->waiting));
    sum_ranks(totals);
    wtimep_name_late_ranks(totals);
    wtimep_find_extra_work(totals);
    list_sites(totals);
    wtimep_list_peers(totals);
    wtimep_find_reasons(totals);
    job->mark_count = totals->marks.size / sizeof *job->marks;
    job->marks =
        wtimep_arena_array(totals->arena, job->mark_count, sizeof *job->marks, totals->marks.bytes);
    job->calls = wtimep_arena_array(totals->arena, totals->calls.count, sizeof *job->calls, NULL);
    if (totals->arena->is_incomplete)
        return;
    place_late_ranks(totals);
    EACH_VALUE (struct call_sums, call, totals->calls)
        job->calls[job->call_count++] = call->finding;
    qsort(job->calls, job->call_count, sizeof *job->calls, longest_first);
    for (size_t i = 0; i < job->slice_count; i++)
        sum_slice(totals, i);
    wtimep_weigh_losses(totals);
}

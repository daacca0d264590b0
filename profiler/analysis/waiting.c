/* The estimated part of the findings: the verdicts, summed by function, size, site, rank, host and
 * slice. */
#include "private_config.h"

#include <math.h>

#include "record/instants.h"
#include "totals.h"

enum {
    MAX_SLICES = 40,
    MIN_SLICE_INSTANTS = 4,
    MIN_SUSPENSION_NS = 250000000, /* a hypervisor or a quota may hold up a rank for less */
    MARKED_SAMPLES = 1 << 16 /* in a whole job, so that the marks stay a small part of a trace */
};

void wtimep_plan_slices(struct totals *totals)
{
    struct findings *job = totals->findings;
    const struct plan *plan = &totals->plan;
    const int64_t count = max64(min64(plan->instants / MIN_SLICE_INSTANTS, MAX_SLICES), 1);

    job->instants = plan->instants;
    job->slice_count = (size_t)count;
    job->slices = wtimep_arena_array(totals->arena, job->slice_count, sizeof *job->slices, NULL);
    job->cells = wtimep_arena_array(totals->arena, job->slice_count * (size_t)job->ranks,
                                    sizeof *job->cells, NULL);
    for (int64_t i = count - 1, end_ns = plan->end_ns; job->slices && i >= 0; i--) {
        const int64_t start_ns = (i * plan->instants + count - 1) / count * stratum_ns(plan->level);

        job->slices[i] = (struct slice_finding){start_ns, end_ns - start_ns, .late_rank = NO_RANK};
        end_ns = start_ns;
    }
    for (totals->mark_level = plan->level;
         (plan->lanes * plan->instants >> (totals->mark_level - plan->level)) > MARKED_SAMPLES;)
        totals->mark_level++;
}

static int instants_until(const struct plan *plan, int64_t job_ns)
{
    return (int)min64(instants_before(plan->level, max64(job_ns, 0)), plan->instants);
}

static void add_stop(struct totals *totals, const struct stop *stop)
{
    const int limit = instants_until(&totals->plan, stop->until_ns);

    if ((double)stop->until_ns - (double)stop->from_ns < MIN_SUSPENSION_NS)
        return;
    for (int i = instants_until(&totals->plan, stop->from_ns); i < limit; i++) {
        struct instant_sums *at = &totals->instants[i];

        at->has_stopped_call |= stop->was_communicating != 0;
        at->is_suspended = ++at->stopped_ranks == totals->plan.ranks && at->has_stopped_call;
    }
}

/* No signal tells of every suspension. It shows as a time in which no rank ran, although one was
 * inside a call that communicates. */
void wtimep_find_suspensions(struct totals *totals)
{
    totals->instants = wtimep_arena_array(totals->arena, (size_t)totals->plan.instants,
                                          sizeof *totals->instants, NULL);
    for (int rank = 0; totals->instants && rank < totals->plan.ranks; rank++)
        for (size_t i = 0; i < totals->ranks[rank].stop_count; i++)
            add_stop(totals, &totals->ranks[rank].stops[i]);
}

static void close_instant(struct share *share)
{
    share->wait_squares += share->latest_wait * share->latest_wait;
    share->products += share->latest_wait * share->latest_all;
    share->all_squares += share->latest_all * share->latest_all;
    share->latest_wait = share->latest_all = 0;
}

static void add_to_share(struct share *share, int instant, double wait_ns, double all_ns)
{
    if (share->instant != instant)
        close_instant(share);
    share->instant = instant;
    share->wait += wait_ns;
    share->all += all_ns;
    share->latest_wait += wait_ns;
    share->latest_all += all_ns;
}

/* The usual error of a ratio estimator: the root of the sum of the squared residuals. That is zero
 * if a few samples happen to agree, so the error is at least what one instant stands for. */
double wtimep_share_error_ns(struct share *share)
{
    const double ratio = share->all > 0 ? share->wait / share->all : 0;

    close_instant(share);

    const double least_ns = share->all > 0 ? share->all_squares / share->all : 0;

    return sqrt(fmax(least_ns * least_ns, share->wait_squares - 2 * ratio * share->products +
                                              ratio * ratio * share->all_squares));
}

static void add_blame(struct blame *blame, int phase, const struct verdict *verdict)
{
    const double ns = verdict->weight_ns;

    if (blame->instant != verdict->instant) {
        if (!(blame->episodes & verdict->episode))
            blame->latest[EPISODES] = 0;
        blame->latest[INSTANTS] = 0;
        blame->episodes = 0;
        blame->instant = verdict->instant;
    }
    blame->episodes |= verdict->episode;
    blame->caused[phase] += ns;
    blame->caused[WHOLE_RUN] += ns;
    for (int unit = 0; unit < UNITS; unit++) {
        blame->squares[unit][phase] += ns * (2 * blame->latest[unit] + ns);
        blame->squares[unit][WHOLE_RUN] += ns * (2 * blame->latest[unit] + ns);
        blame->latest[unit] += ns;
    }
}

static void add_cause(struct totals *totals, const struct verdict *verdict, size_t slice)
{
    struct findings *job = totals->findings;
    struct rank_sums *cause = &totals->ranks[verdict->cause];
    const int phase = verdict->instant * PHASES / totals->plan.instants;
    struct cause_sums *in_call = totals_at(
        totals, &totals->causes_by_call, (uint64_t)verdict->cause, verdict->call, sizeof *in_call);
    struct cause_sums *at_site = totals_at(totals, &totals->causes_by_site,
                                           (uint64_t)verdict->cause, verdict->cause_site, 0);

    add_ns(&job->caused_ns, whole_ns(verdict->weight_ns));
    cause->threads[verdict->cause_lane].involved_ns += verdict->weight_ns;
    job->cells[(size_t)verdict->cause * job->slice_count + slice].caused += verdict->weight_ns;
    add_blame(&cause->blame, phase, verdict);
    add_blame(&cause->host->blame, phase, verdict);
    if (in_call)
        in_call->caused_ns += verdict->weight_ns;
    if (at_site)
        at_site->caused_ns += verdict->weight_ns;
}

/* Marks are an extra, so a lack of memory only leaves some out. */
static void add_mark(struct totals *totals, const struct verdict *verdict)
{
    const int level = totals->plan.level, instant = verdict->instant;
    const struct wait_mark mark = {verdict->rank, verdict->cause, verdict->thread,
                                   totals->epoch_ns + instant_ns(level, instant)};

    if (instant_at_level(totals->mark_level, instant >> (totals->mark_level - level), level) ==
        instant)
        wtimep_buffer_add(&totals->marks, &mark, sizeof mark);
}

static void add_to_call(struct totals *totals, const struct verdict *verdict, double wait_ns)
{
    struct call_sums *call = totals_at(totals, &totals->calls, verdict->call, 0, 0);
    struct size_sums *size =
        totals_at(totals, &totals->sizes, verdict->call, verdict->size_class, 0);

    if (call) {
        add_to_share(&call->waiting, verdict->instant, wait_ns, verdict->weight_ns);
        call->transfer_ns += verdict->outcome == OUTCOME_TRANSFER ? verdict->weight_ns : 0;
    }
    if (size && verdict->outcome != OUTCOME_UNSPLIT) {
        size->wait_ns += wait_ns;
        size->split_ns += verdict->weight_ns;
        size->instants += !size->finding.samples++ || size->latest_instant != verdict->instant;
        size->latest_instant = verdict->instant;
    }
}

/* Returns false if the sample is left out, which makes its time unsplit. */
static bool add_to_rank(struct totals *totals, const struct verdict *verdict)
{
    struct rank_sums *rank = &totals->ranks[verdict->rank];
    struct instant_sums *at = &totals->instants[verdict->instant];

    /* A rank that was never switched off is absent for other reasons, such as its end. */
    if (verdict->outcome == OUTCOME_ABSENT) {
        rank->off_instants += rank->run->paused_ns > 0;
        at->is_paused |= rank->run->paused_ns > 0;
        return false;
    }
    if (verdict->outcome == OUTCOME_LISTENING) {
        rank->listening_ns += verdict->weight_ns;
        return false;
    }
    rank->instants += !rank->samples++ || rank->latest_instant != verdict->instant;
    rank->latest_instant = verdict->instant;
    if (at->is_paused || at->is_suspended) {
        rank->left_out_ns += verdict->weight_ns;
        return false;
    }
    rank->threads[verdict->lane].involved_ns += verdict->weight_ns;
    return true;
}

static void add_verdict(struct totals *totals, const struct verdict *verdict)
{
    struct findings *job = totals->findings;
    const size_t slice = verdict->instant * job->slice_count / (size_t)totals->plan.instants;
    struct cell *cell = &job->cells[(size_t)verdict->rank * job->slice_count + slice];
    const float wait_ns = verdict->outcome >= OUTCOME_WAIT ? verdict->weight_ns : 0;

    cell->mpi += verdict->weight_ns;
    add_to_share(&totals->waiting, verdict->instant, wait_ns, verdict->weight_ns);
    add_to_call(totals, verdict, wait_ns);
    if (verdict->outcome < OUTCOME_WAIT)
        return;

    struct site_sums *site = totals_at(totals, &totals->sites, verdict->site, 0, 0);

    cell->wait += wait_ns;
    totals->ranks[verdict->rank].blame.own_wait_ns += wait_ns;
    totals->ranks[verdict->rank].host->blame.own_wait_ns += wait_ns;
    if (site)
        add_ns(&site->finding.wait_ns, whole_ns(wait_ns));
    if (verdict->outcome == OUTCOME_SERIALIZED)
        add_ns(&job->serialized_ns, whole_ns(wait_ns));
    if (verdict->outcome == OUTCOME_CAUSED)
        add_cause(totals, verdict, slice);
    if (totals->wants_marks)
        add_mark(totals, verdict);
}

void wtimep_add_verdicts(struct totals *totals, const char *bytes, const char *end)
{
    while (bytes < end && !totals->arena->is_incomplete) {
        const struct verdict *verdict = buffer_take(&bytes, sizeof *verdict);

        if (add_to_rank(totals, verdict))
            add_verdict(totals, verdict);
    }
}

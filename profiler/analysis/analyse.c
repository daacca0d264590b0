/* Rank 0 first gathers the exact totals, and with them learns what was sampled. The instants are
 * then dealt out in stretches, one to a rank in each round. Such a rank gets every record's
 * excerpt, and sends rank 0 its verdicts. So no rank holds more than a stretch, however large the
 * job. */
#include "private_config.h"

#include <errno.h>
#include <stdlib.h>

#include "analyse.h"
#include "hang.h"
#include "record/instants.h"
#include "totals.h"

enum {
    NODES_IN_A_STRETCH = 1 << 18, /* which take some 50 MB */
    MIN_STRETCH = 16              /* a walk needs other samples of each thread that it comes to */
};

struct analysis {
    const struct record *records;
    struct totals totals; /* on all ranks but 0, only its plan is used */
    int stretch_length, first_stretch;
    struct graph graph;
    struct buffer verdicts;
};

static struct stretch stretch_for(const struct analysis *analysis, int taker)
{
    const struct plan *plan = &analysis->totals.plan;
    const int first = (analysis->first_stretch + taker) * analysis->stretch_length;

    return (struct stretch){plan->level, first,
                            (int)min64(analysis->stretch_length, plan->instants - first)};
}

static void pack_totals(void *context, size_t item, int taker, struct buffer *buffer)
{
    (void)taker;
    wtimep_pack_totals(&((struct analysis *)context)->records[item], buffer);
}

static void unpack_totals(void *context, const char *bytes, const char *end)
{
    wtimep_add_totals(&((struct analysis *)context)->totals, bytes, end);
}

static void pack_samples(void *context, size_t item, int taker, struct buffer *buffer)
{
    const struct analysis *analysis = context;

    wtimep_excerpt_samples(&analysis->records[item], stretch_for(analysis, taker),
                           analysis->totals.plan.instants, buffer);
}

static void unpack_samples(void *context, const char *bytes, const char *end)
{
    wtimep_graph_add_samples(&((struct analysis *)context)->graph, bytes, end);
}

static void pack_starts(void *context, size_t item, int taker, struct buffer *buffer)
{
    const struct analysis *analysis = context;

    wtimep_excerpt_starts(&analysis->records[item], stretch_for(analysis, taker), buffer);
}

static void unpack_starts(void *context, const char *bytes, const char *end)
{
    wtimep_graph_add_starts(&((struct analysis *)context)->graph, bytes, end);
}

/* The verdicts are worked out before rank 0 asks for them, so that the ranks work in parallel. */
static void pack_verdicts(void *context, size_t item, int taker, struct buffer *buffer)
{
    struct analysis *analysis = context;

    (void)item, (void)taker;
    free(buffer->bytes);
    *buffer = analysis->verdicts;
    analysis->verdicts = (struct buffer){0};
}

static void unpack_verdicts(void *context, const char *bytes, const char *end)
{
    wtimep_add_verdicts(&((struct analysis *)context)->totals, bytes, end);
}

/* Uses the coarsest sampling rate of any thread, so that all have the same instants. A thread that
 * ended its run in a long call may not have lowered its rate yet, so the run's length counts too.
 */
static void finish_plan(struct plan *plan)
{
    while (plan->level < MAX_LEVEL &&
           instants_before(plan->level, plan->end_ns) > instant_capacity(plan->ranks))
        plan->level++;
    plan->instants = (int)min64(instants_before(plan->level, plan->end_ns), MAX_INSTANTS);
}

static int judge_round(const struct channel *channel, struct analysis *analysis, int takers,
                       size_t count, int *error)
{
    const struct plan *plan = &analysis->totals.plan;
    const struct delivery samples = {takers, count, pack_samples, unpack_samples, analysis};
    const struct delivery starts = {takers, count, pack_starts, unpack_starts, analysis};
    const struct delivery verdicts = {1, 1, pack_verdicts, unpack_verdicts, analysis};

    if (channel->rank < takers)
        analysis->graph = (struct graph){.stretch = stretch_for(analysis, channel->rank),
                                         .ranks = plan->ranks,
                                         .lane_capacity = (size_t)plan->lanes};

    int failure = wtimep_deliver(channel, &samples, error);

    failure = failure ? failure : wtimep_deliver(channel, &starts, error);
    if (channel->rank < takers) {
        if (!failure && !*error) {
            wtimep_graph_connect(&analysis->graph);
            wtimep_graph_judge(&analysis->graph, &analysis->verdicts);
        }
        wtimep_graph_free(&analysis->graph);
    }
    return failure ? failure : wtimep_deliver(channel, &verdicts, error);
}

static int judge_all(const struct channel *channel, struct analysis *analysis, size_t count,
                     int *error)
{
    const struct plan *plan = &analysis->totals.plan;
    const int longest = (int)max64(NODES_IN_A_STRETCH / (plan->lanes + 1), MIN_STRETCH);
    int stretches = (plan->instants + longest - 1) / longest, failure = 0;

    if (!stretches)
        return 0;
    analysis->stretch_length = (plan->instants + stretches - 1) / stretches;
    stretches = (plan->instants + analysis->stretch_length - 1) / analysis->stretch_length;
    for (int first = 0; first < stretches && !failure; first += channel->size) {
        analysis->first_stretch = first;
        failure = judge_round(channel, analysis, (int)min64(channel->size, stretches - first),
                              count, error);
    }
    return failure;
}

int wtimep_analyse(const struct channel *channel, const struct record *records, size_t count,
                   bool wants_marks, struct findings *findings)
{
    struct analysis analysis = {records,
                                .totals = {findings, &findings->arena, .wants_marks = wants_marks}};
    struct totals *totals = &analysis.totals;
    const struct delivery sums = {1, count, pack_totals, unpack_totals, &analysis};
    int error = 0, failure;

    *findings = (struct findings){.command = "", .job_id = "", .library = ""};
    failure = wtimep_deliver(channel, &sums, &error);
    if (totals->ranks && !error && !totals->arena->is_incomplete) {
        finish_plan(&totals->plan);
        wtimep_plan_slices(totals);
        wtimep_find_suspensions(totals);
    }
    if (!failure)
        failure = wtimep_channel_broadcast(channel, &totals->plan, sizeof totals->plan);
    if (!failure)
        failure = judge_all(channel, &analysis, count, &error);
    if (totals->ranks && !failure && !error && !totals->arena->is_incomplete) {
        wtimep_conclude(totals);
        wtimep_judge_ending(findings);
    }
    if (!error && (totals->arena->is_incomplete || totals->blocks.is_incomplete ||
                   totals->peers.is_incomplete))
        error = ENOMEM;
    free(analysis.verdicts.bytes);
    free(totals->blocks.bytes);
    free(totals->peers.bytes);
    free(totals->marks.bytes);
    return failure ? failure : wtimep_channel_announce(channel, error);
}

/* Ranks are compared over the same stretch of time. So an instant is *left out* for all of them if
 * MPI_Pcontrol had one switched off, or if the whole job was suspended.
 *
 * No signal tells of every suspension. It shows as a time in which no rank ran, although one was
 * inside a call that communicates. */
#include "private_config.h"

#include "ledger.h"
#include "record/instants.h"

void wtimep_add_pauses(struct ledger *ledger, const struct record *record)
{
    struct rank_sums *rank = &ledger->ranks[record->process->rank];
    const struct block *stops = record_find(record, BLOCK_STOPS);
    struct lane_blocks lane, main_lane = {0};

    if (stops) {
        rank->stop_count = stops->size / sizeof *rank->stops;
        rank->stops =
            wtimep_ledger_allocate(ledger, rank->stop_count, sizeof *rank->stops, stops->bytes);
    }
    for (size_t cursor = 0; wtimep_calls_next_lane(record, &cursor, &lane);)
        main_lane = lane;
    if (!main_lane.sample_count)
        return;
    rank->level = main_lane.header->level;
    rank->sample_count = (int64_t)main_lane.sample_count;
    rank->is_off = wtimep_ledger_allocate(ledger, main_lane.sample_count, sizeof(bool), NULL);
    for (size_t i = 0; rank->is_off && i < main_lane.sample_count; i++)
        rank->is_off[i] = main_lane.samples[i].state == STATE_ABSENT;
}

static bool is_off(const struct rank_sums *rank, int level, int instant)
{
    const int64_t own = rank->is_off ? instant_at_level(level, instant, rank->level) : 0;

    return own < rank->sample_count && rank->is_off[own];
}

static int instants_until(const struct plan *plan, int64_t job_ns)
{
    return (int)at_most(instants_before(plan->level, at_least(job_ns, 0)), plan->instants);
}

static void add_rank(struct ledger *ledger, struct rank_sums *rank)
{
    const struct plan *plan = &ledger->plan;

    for (size_t i = 0; i < rank->stop_count; i++) {
        const int limit = instants_until(plan, rank->stops[i].until_ns);

        for (int instant = instants_until(plan, rank->stops[i].from_ns); instant < limit;
             instant++) {
            ledger->instants[instant].stopped_ranks++;
            ledger->instants[instant].has_stopped_call |= rank->stops[i].was_communicating != 0;
        }
    }
    for (int instant = 0; instant < plan->instants; instant++) {
        const bool is_rank_off = is_off(rank, plan->level, instant);

        ledger->instants[instant].is_left_out |= is_rank_off;
        rank->measured_instants += !is_rank_off;
    }
}

void wtimep_leave_out_instants(struct ledger *ledger)
{
    struct findings *job = ledger->findings;
    const int count = ledger->plan.instants;

    ledger->instants =
        wtimep_ledger_allocate(ledger, (size_t)count, sizeof *ledger->instants, NULL);
    if (ledger->is_incomplete)
        return;
    for (int rank = 0; rank < job->ranks; rank++)
        add_rank(ledger, &ledger->ranks[rank]);
    for (struct instant_sums *at = ledger->instants; at < ledger->instants + count; at++) {
        if (!at->is_left_out && at->has_stopped_call && at->stopped_ranks == job->ranks) {
            at->is_left_out = true;
            add_ns(&job->suspended_ns, stratum_ns(ledger->plan.level));
        }
        ledger->compared_instants += !at->is_left_out;
    }
}

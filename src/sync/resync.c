/* The keeper, and its protocol of resyncs.
 *
 * Of the ranks that read one clock, one is the *leader* and the others are its *followers*. In a
 * *round*, each leader plays one burst of ping-pongs with its parent, whose last answer brings the
 * parent's model. It passes its own new model to its followers, and then serves its children.
 *
 * No message announces a round. The global clock says when one is due, and a rank makes an
 * *attempt* at the end of its next call. So no rank can be sure that the others take part. Three
 * rules make that safe:
 *   1. Every wait has a deadline, and no send waits.
 *   2. A ping names its attempt and its number, and only the answer that repeats both is used. So
 *      whatever a missed round leaves behind is skipped.
 *   3. Links succeed or fail one by one. Any model is good within its own bound, however old.
 * A link that was missed is tried once more after the next call. After that the schedule backs off.
 *
 * All ranks leave a call that *synchronizes* at about the same time, so such calls serve best. Any
 * other call is *loose*, and is used only if the program makes few or none of the first kind. */
#include "private_config.h"

#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include "estimate.h"
#include "link.h"
#include "message.h"
#include "model.h"
#include "resync.h"
#include "schedule.h"
#include "transport.h"

enum {
    BURST_NS = 30000, /* a burst ends with the first whole group of pings after this */
    MAX_PINGS = 8 * GROUP_PINGS,
    ATTEMPTS = 2,
    LOOKS_PER_INTERVAL = 8,         /* how often a follower in loose calls looks for a model */
    LOOSE_DELAY_NS = 1 << 30,       /* a multiple of every shorter interval, about a second */
    MAX_ROUND_TRIP_NS = 1000000000, /* keeps the arithmetic on a round's cost from overflowing */
    MAX_QUEUE_NS = 5000000          /* caps queue_ns, in case the first sync met a busy machine */
};

#define MAX_FIXED_INTERVAL_NS (INT64_C(1) << 61)

struct wtime_sync_keeper {
    /* `tree` joins the leaders; on a follower its size is 1. `group` joins the ranks of one clock,
     * with the leader as rank 0. */
    wtime_sync_transport tree, group;

    wtime_instant due[2];  /* local times, for loose calls and for calls that synchronize */
    bool has_synchronized; /* such a call has come since the last round that a loose call ended */
    struct schedule schedule;
    struct resync_totals totals;
    int levels;                          /* of the tree; 0 on a rank that has nothing to do */
    uint32_t attempt;                    /* how many this rank has made in all */
    int64_t children_need[MAX_CHILDREN]; /* the intervals that they last asked for */

    /* How long this rank may have to wait while other links are served, even if all ranks come on
     * time. On a slow network that exceeds the timeout of the first, short intervals. */
    int64_t queue_ns;

    /* The round in progress. */
    int attempts_made;
    int64_t outdated_ns; /* the global time from which the neighbours have begun a new round */
    bool is_owed; /* loose calls missed it, and the next call that synchronizes tries again */
    int64_t next_look_ns; /* the global time at which a follower looks for a model again */
    bool awaits_parent;
    int awaited_strides; /* a bit for each child that is still to be served */
    int64_t cost_ns, began_ns, timeout_ns;
    struct samples samples;
};

static bool is_leader(const wtime_sync_keeper *self)
{
    return self->group.rank == 0;
}

static bool is_root(const wtime_sync_keeper *self)
{
    return is_leader(self) && self->tree.rank == 0;
}

static int first_stride(const wtime_sync_keeper *self)
{
    return is_leader(self) ? tree_first_stride(self->tree.rank, self->tree.size) : 0;
}

static int64_t now_ns(const wtime_sync_keeper *self)
{
    return transport_now_ns(&self->tree);
}

static int64_t global_ns(const wtime_sync_model *model, int64_t local_ns)
{
    return wtime_sync_to_global(model, (wtime_instant){local_ns}).ns;
}

/* The longest strides are served first, so the shorter ones get later deadlines. */
static int64_t deadline_for(const wtime_sync_keeper *self, int stride)
{
    const int turn = self->levels - __builtin_ctz((unsigned)stride);

    return self->began_ns + self->timeout_ns + self->timeout_ns * (turn - 1) / self->levels;
}

/* A burst that is under way is not cut short as long as the answers keep coming. */
static int64_t extended(const wtime_sync_keeper *self, int64_t deadline_ns, int64_t heard_ns)
{
    return max64(deadline_ns, heard_ns + self->timeout_ns / 2);
}

static int64_t subtree_needs(const wtime_sync_keeper *self)
{
    int64_t ns = self->schedule.needed_ns;

    for (int i = 0; i < self->levels; i++)
        ns = max64(ns, self->children_need[i]);
    return ns;
}

static struct message with_model(const wtime_sync_keeper *self, const wtime_sync_model *model)
{
    struct message message = {.kind = MODEL,
                              .interval_ns = self->schedule.interval_ns,
                              .step_ns = self->tree.resolution.ns};

    wtimep_model_pack(model, message.model);
    return message;
}

/* Fills the samples, and leaves the parent's last answer in `*pong`. Parent and child do equal work
 * between a receive and a send, or the offset would be biased. */
static bool ping_parent(wtime_sync_keeper *self, struct message *pong)
{
    const wtime_sync_transport *tree = &self->tree;
    const int parent = tree_parent(tree->rank);
    struct message ping = {.kind = PING, .attempt = ++self->attempt, .ns = subtree_needs(self)};
    int64_t deadline_ns = deadline_for(self, tree->rank - parent), sent_ns = now_ns(self);
    bool is_sent = wtimep_message_send(tree, parent, &ping);

    while (is_sent && wtimep_message_receive(tree, parent, pong, deadline_ns)) {
        const int64_t received_ns = now_ns(self);

        if (pong->attempt != ping.attempt || pong->number != ping.number)
            continue;
        is_sent = pong->kind == PONG && ++ping.number < MAX_PINGS &&
                  wtimep_message_send(tree, parent, &ping);
        wtimep_samples_add(&self->samples, sent_ns, pong->ns, received_ns);
        if (pong->kind == PONG_WITH_MODEL)
            return true;
        sent_ns = received_ns;
        deadline_ns = extended(self, deadline_ns, received_ns);
    }
    return false;
}

static bool meet_parent(wtime_sync_keeper *self, wtime_sync_model *model)
{
    const wtime_sync_transport *tree = &self->tree;
    struct message pong;

    memset(&self->samples, 0, offsetof(struct samples, bursts) + sizeof(struct burst));
    self->samples.trend = wtimep_estimate_drift(model);
    if (!ping_parent(self, &pong))
        return false;
    wtimep_samples_end_burst(&self->samples);
    if (!wtimep_estimate(&self->samples, (double)max64(pong.step_ns, tree->resolution.ns),
                         tree->wander, model))
        return false;

    const wtime_sync_model parents = wtimep_model_unpack(pong.model);

    *model = wtimep_model_compose(model, &parents);
    self->schedule.interval_ns = pong.interval_ns;
    return true;
}

static bool serve_child(wtime_sync_keeper *self, int stride, const wtime_sync_model *model)
{
    const wtime_sync_transport *tree = &self->tree;
    struct message ping, pong = with_model(self, model);
    int64_t deadline_ns = deadline_for(self, stride), burst_end_ns = INT64_MAX;

    while (wtimep_message_receive(tree, tree->rank + stride, &ping, deadline_ns)) {
        pong.ns = now_ns(self);
        /* A burst begins with ping 0. A stray ping from a missed round must not end one. */
        if (ping.number == 0)
            burst_end_ns = pong.ns + BURST_NS;

        const bool is_last = burst_end_ns < INT64_MAX && (ping.number + 1) % GROUP_PINGS == 0 &&
                             (pong.ns >= burst_end_ns || ping.number + 1 == MAX_PINGS);

        pong.kind = is_last ? PONG_WITH_MODEL : PONG;
        pong.attempt = ping.attempt;
        pong.number = ping.number;
        if (!wtimep_message_send(tree, tree->rank + stride, &pong))
            return false;
        self->children_need[__builtin_ctz((unsigned)stride)] = ping.ns;
        if (is_last)
            return true;
        deadline_ns = extended(self, deadline_ns, pong.ns);
    }
    return false;
}

static void tell_group(const wtime_sync_keeper *self, const wtime_sync_model *model)
{
    const struct message message = with_model(self, model);

    for (int peer = 1; peer < self->group.size; peer++)
        wtimep_message_send(&self->group, peer, &message);
}

/* Takes each model that has come, and returns true once it has one of this round. */
static bool follow_leader(wtime_sync_keeper *self, wtime_sync_model *model)
{
    const wtime_span round_trip = model->round_trip;
    struct message message;

    while (wtimep_message_receive(&self->group, 0, &message, deadline_for(self, 1))) {
        const wtime_sync_model leaders = wtimep_model_unpack(message.model);

        if (leaders.epoch.ns > model->epoch.ns) {
            *model = leaders;
            model->round_trip = round_trip;
        }
        self->schedule.interval_ns = message.interval_ns;
        if (global_ns(model, leaders.epoch.ns) >= self->schedule.due_ns - self->timeout_ns)
            return true;
    }
    return false;
}

/* A second attempt serves only the links that were missed. But if it comes so late that the next
 * round is due, it serves all of them. */
static void attempt(wtime_sync_keeper *self, wtime_sync_model *model)
{
    const int64_t global_now_ns = global_ns(model, self->began_ns);
    const bool is_first = self->attempts_made++ == 0 && !self->is_owed;

    if (is_first || global_now_ns >= self->outdated_ns) {
        self->outdated_ns = wtimep_schedule_after(&self->schedule, global_now_ns);
        self->awaits_parent = !is_root(self);
        self->awaited_strides =
            first_stride(self) ? first_stride(self) - 1 + first_stride(self) : 0;
        if (is_root(self))
            self->schedule.interval_ns = subtree_needs(self);
    }
    if (self->awaits_parent) {
        self->awaits_parent = !(is_leader(self) ? meet_parent : follow_leader)(self, model);
        if (!self->awaits_parent && is_leader(self))
            tell_group(self, model);
    }
    for (int stride = first_stride(self); stride > 0; stride /= 2)
        if ((self->awaited_strides & stride) && serve_child(self, stride, model))
            self->awaited_strides -= stride;
}

static void end_round(wtime_sync_keeper *self, int64_t global_now_ns, bool has_missed,
                      bool synchronizes)
{
    struct schedule *schedule = &self->schedule;

    ++*(has_missed ? &self->totals.missed : &self->totals.met);
    if (!has_missed && self->cost_ns > 0)
        self->queue_ns = min64(self->queue_ns, 2 * self->cost_ns);
    wtimep_schedule_book(schedule, global_now_ns, self->cost_ns);
    /* A rank takes its parent's interval. After a miss, it lengthens that to suit its own costs. */
    wtimep_schedule_next(schedule, global_now_ns,
                         has_missed ? max64(schedule->interval_ns, schedule->needed_ns)
                                    : schedule->interval_ns,
                         has_missed);
    self->attempts_made = 0;
    self->cost_ns = 0;
    self->has_synchronized = synchronizes;
    self->is_owed = has_missed && !synchronizes;
}

/* The global time at which this kind of call makes an attempt. If the program has been making calls
 * that synchronize, loose calls wait a while for one. Both times are multiples of the interval, so
 * that ranks meet even if their intervals differ. */
static int64_t due_ns(const wtime_sync_keeper *self, bool synchronizes)
{
    const struct schedule *schedule = &self->schedule;

    if (synchronizes)
        return self->is_owed ? schedule->last_round_ns : schedule->due_ns;

    const int64_t delay_ns =
        self->has_synchronized ? max64(schedule->period_ns, LOOSE_DELAY_NS) : 0;

    return max64(schedule->due_ns + delay_ns, self->next_look_ns);
}

/* Where calls follow each other closely, one of them would often end just before the due time on
 * one rank and just after it on another. So a rank that comes within this of the due time waits
 * until that has passed, and the next call ends after it on all ranks. */
static int64_t guard_ns(const wtime_sync_keeper *self)
{
    return wtimep_schedule_timeout(&self->schedule, 0) / 8;
}

static wtime_instant wake_time(const wtime_sync_keeper *self, const wtime_sync_model *model,
                               bool synchronizes)
{
    if (self->levels == 0)
        return (wtime_instant){INT64_MAX};
    /* The keeper wants to hear of the next call that synchronizes, even if no round is due. */
    if (synchronizes && !self->has_synchronized)
        return (wtime_instant){0};
    return wtime_sync_to_local(model, (wtime_instant){due_ns(self, synchronizes) - guard_ns(self)});
}

static void set_due(wtime_sync_keeper *self, const wtime_sync_model *model)
{
    self->due[false] = wake_time(self, model, false);
    self->due[true] = wake_time(self, model, true);
}

wtime_instant wtime_sync_keeper_due(const wtime_sync_keeper *self, int synchronizes)
{
    return self->due[synchronizes != 0];
}

/* After a loose call the leader may be anywhere. Nobody waits for a follower, so it need not wait
 * either: it takes the model if that has come, and otherwise looks again later. */
static void look_for_model(wtime_sync_keeper *self, wtime_sync_model *model)
{
    const int64_t global_now_ns = global_ns(model, self->began_ns);

    self->timeout_ns = 0;
    self->next_look_ns =
        global_now_ns + self->schedule.period_ns / LOOKS_PER_INTERVAL + guard_ns(self);
    if (follow_leader(self, model))
        end_round(self, global_ns(model, model->epoch.ns), false, false);
}

static void take_part(wtime_sync_keeper *self, wtime_sync_model *model, bool synchronizes)
{
    const int64_t global_now_ns = global_ns(model, self->began_ns);
    const int64_t early_ns = due_ns(self, synchronizes) - global_now_ns;

    if (early_ns > guard_ns(self))
        return;
    self->timeout_ns =
        max64(self->queue_ns, wtimep_schedule_timeout(&self->schedule, global_now_ns));
    if (early_ns <= 0)
        attempt(self, model);
    else
        while (now_ns(self) < self->began_ns + early_ns + guard_ns(self) / 4)
            continue;

    const int64_t ended_ns = now_ns(self);
    const bool has_missed = self->awaits_parent || self->awaited_strides != 0;

    /* Time far past the deadlines means that the rank was preempted, which is no cost of ours. */
    self->cost_ns += min64(ended_ns - self->began_ns, 4 * self->timeout_ns);
    if (early_ns <= 0 && (!has_missed || self->attempts_made == ATTEMPTS))
        end_round(self, global_ns(model, ended_ns), has_missed, synchronizes);
}

int wtime_sync_keeper_resync(wtime_sync_keeper *self, int synchronizes, wtime_sync_model *model)
{
    const int64_t epoch_ns = model->epoch.ns;

    self->began_ns = now_ns(self);
    if (self->began_ns < wtime_sync_keeper_due(self, synchronizes).ns)
        return 0;
    if (synchronizes)
        self->has_synchronized = true;
    if (synchronizes || is_leader(self))
        take_part(self, model, synchronizes);
    else
        look_for_model(self, model);
    set_due(self, model);
    self->totals.spent.ns += now_ns(self) - self->began_ns;
    return model->epoch.ns != epoch_ns;
}

/* The ranks must plan alike, so all use the largest value that any of them has for each term. */
enum { CLOCKS, ROUND_TRIP_NS, INTERVAL_NS, SHARES_ROOTS_CLOCK, TERMS };

static void start(wtime_sync_keeper *self, const int64_t terms[TERMS],
                  const wtime_sync_model *model)
{
    const int64_t burst_ns =
        max64(BURST_NS, min64(terms[ROUND_TRIP_NS], MAX_ROUND_TRIP_NS) * GROUP_PINGS);

    for (int stride = tree_first_stride(0, (int)terms[CLOCKS]); stride > 0; stride /= 2)
        self->levels++;
    /* Followers of rank 0 read the global clock itself, and so need no model. */
    if (terms[SHARES_ROOTS_CLOCK] && !is_leader(self))
        self->levels = 0;
    self->queue_ns = min64(burst_ns * (self->levels - 1), MAX_QUEUE_NS);
    self->schedule = wtimep_schedule_start(global_ns(model, now_ns(self)), burst_ns * self->levels,
                                           terms[INTERVAL_NS]);
    set_due(self, model);
}

int wtime_sync_keeper_create(const wtime_sync_transport *transport,
                             const wtime_sync_transport *sharers, size_t transport_size,
                             wtime_span interval, const wtime_sync_model *model,
                             wtime_sync_keeper **keeper)
{
    wtime_sync_transport tree, group = {.size = 1};
    int status = WTIME_SYNC_OK;

    if (keeper)
        *keeper = NULL;
    if (sharers && !wtimep_transport_copy(&group, sharers, transport_size))
        return WTIME_SYNC_ERR_ARGUMENT;
    if (group.rank != 0) {
        tree = group;
        tree.rank = 0;
        tree.size = 1;
    } else if (!wtimep_transport_copy(&tree, transport, transport_size)) {
        return WTIME_SYNC_ERR_ARGUMENT;
    }

    wtime_sync_keeper *self = calloc(1, sizeof *self);
    int64_t terms[TERMS] = {tree.size, model ? model->round_trip.ns : 0, interval.ns};

    /* A rank that fails from here on still takes part, in order to tell the others. */
    if (!keeper || !model || interval.ns < 0 || interval.ns > MAX_FIXED_INTERVAL_NS ||
        !tree.receive_by || !wtimep_transport_is_sound(&tree))
        status = WTIME_SYNC_ERR_ARGUMENT;
    else if (!self)
        status = WTIME_SYNC_ERR_MEMORY;
    wtimep_links_take_largest(&tree, &status, terms, SHARES_ROOTS_CLOCK);
    terms[SHARES_ROOTS_CLOCK] = tree.rank == 0 && group.rank == 0;
    wtimep_links_take_largest(&group, &status, terms, TERMS);
    if (status != WTIME_SYNC_OK || !self || !keeper) {
        free(self);
        return status;
    }
    self->tree = tree;
    self->group = group;
    start(self, terms, model);
    *keeper = self;
    return WTIME_SYNC_OK;
}

struct resync_totals wtimep_resync_totals(const wtime_sync_keeper *self)
{
    return self->totals;
}

void wtime_sync_keeper_destroy(wtime_sync_keeper *self)
{
    free(self);
}

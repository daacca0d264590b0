/* wtime_sync_measure(), as one rank sees it.
 *
 * The ranks form a binomial tree. In a *sweep*, each rank plays a burst of ping-pongs with its
 * parent and then one with each child, which takes log2(size) rounds. Up to MAX_BURSTS sweeps fill
 * the budget, so every link measures its drift over the whole budget and not over one round's
 * share. Each rank then fits its clock to its parent's, and the models are composed on their way
 * down the tree. */
#include "private_config.h"

#include "estimate.h"
#include "link.h"
#include "model.h"
#include "transport.h"

#define MAX_BUDGET_NS INT64_C(3600000000000)

enum {
    MIN_BURSTS = 2, /* a drift needs two points in time */
    MIN_PINGS = 2,  /* the first of a burst often finds the peer busy */
    END_OF_BURST = -1
};

struct rank {
    wtime_sync_transport transport;
    int status;
    struct links links;
    int64_t step_ns; /* the coarser of this clock's resolution and the parent's */
    struct samples samples;
};

/* Rank 0 plans each sweep, and the plan travels down the tree as one word. */
struct sweep {
    int64_t burst_ns;
    bool is_last;
};

static int64_t now_ns(struct rank *self)
{
    const int64_t ns = transport_now_ns(&self->transport);

    if (ns >= 0 && ns < WORD_LIMIT)
        return ns;
    note_failure(&self->status, WTIME_SYNC_ERR_CLOCK);
    return 0;
}

/* The two halves of a barrier. After both, rank 0 knows that all ranks are here, or that one
 * failed. */
static void barrier_down(struct rank *self)
{
    int64_t word;

    if (wtimep_link_receive(&self->links.parent, KIND_READY, &word) && word > self->step_ns)
        self->step_ns = word;
    for (int i = 0; i < self->links.child_count; i++)
        wtimep_link_send(&self->links.children[i], KIND_READY, self->transport.resolution.ns);
}

static void barrier_up(struct rank *self)
{
    int64_t word;

    for (int i = self->links.child_count - 1; i >= 0; i--)
        wtimep_link_receive(&self->links.children[i], KIND_READY, &word);
    wtimep_link_send(&self->links.parent, KIND_READY, 0);
}

/* Parent and child do equal work between a receive and a send, or the offset would be biased. */
static void ping(struct rank *self, int64_t burst_ns)
{
    const int64_t began_ns = now_ns(self);
    const int64_t most_pings = burst_ns; /* ends the burst even if the clock has stopped */
    int64_t sent_ns = began_ns, answer_ns;
    bool more = wtimep_link_send(&self->links.parent, KIND_STAMP, sent_ns);

    for (int64_t pings = 1; more; pings++) {
        if (!wtimep_link_receive(&self->links.parent, KIND_STAMP, &answer_ns))
            return;

        const int64_t received_ns = now_ns(self);

        more = pings < MIN_PINGS || (received_ns - began_ns < burst_ns && pings < most_pings);
        if (answer_ns < 0)
            note_failure(&self->status, WTIME_SYNC_ERR_MESSAGE);
        if (received_ns < sent_ns)
            note_failure(&self->status, WTIME_SYNC_ERR_CLOCK);
        if (!wtimep_link_send(&self->links.parent, KIND_STAMP, more ? received_ns : END_OF_BURST))
            return;
        wtimep_samples_add(&self->samples, sent_ns, answer_ns, received_ns);
        sent_ns = received_ns;
    }
    if (self->links.parent.open)
        wtimep_samples_end_burst(&self->samples);
}

static void pong(struct rank *self, struct link *child, struct sweep sweep)
{
    int64_t word;

    wtimep_link_send(child, KIND_BURST, 2 * sweep.burst_ns + sweep.is_last);
    while (wtimep_link_receive(child, KIND_STAMP, &word) && word != END_OF_BURST)
        wtimep_link_send(child, KIND_STAMP, now_ns(self));
}

/* The time of two sweeps is set aside for the barriers, the fit and the models. On a slow network,
 * a sweep is the last one if the rest of the budget would cover only six more. */
static struct sweep plan_sweep(struct rank *self, int done, int64_t spent_ns, int64_t budget_ns)
{
    const int64_t left_ns = spent_ns >= 0 && spent_ns < budget_ns ? budget_ns - spent_ns : 0;
    const bool is_late = done + 1 >= MIN_BURSTS && left_ns / 6 <= spent_ns / done;

    return (struct sweep){left_ns / (MAX_BURSTS - done + 2) / self->links.child_count,
                          done + 1 == MAX_BURSTS || is_late || self->status != WTIME_SYNC_OK};
}

static struct sweep follow_sweep(struct rank *self, int done)
{
    int64_t word = 0;

    wtimep_link_receive(&self->links.parent, KIND_BURST, &word);

    const struct sweep sweep = {word / 2, word % 2 != 0};

    if (word < 0 || sweep.burst_ns > MAX_BUDGET_NS ||
        (sweep.is_last ? done + 1 < MIN_BURSTS : done + 1 == MAX_BURSTS))
        note_failure(&self->status, WTIME_SYNC_ERR_MESSAGE);
    ping(self, sweep.burst_ns);
    return self->links.parent.open ? sweep : (struct sweep){0, true};
}

static void sweep_tree(struct rank *self, int64_t budget_ns)
{
    const int64_t began_ns = now_ns(self);
    struct sweep sweep = {0, false};

    for (int done = 0; !sweep.is_last; done++) {
        sweep = self->transport.rank == 0
                    ? plan_sweep(self, done, now_ns(self) - began_ns, budget_ns)
                    : follow_sweep(self, done);
        for (int i = 0; i < self->links.child_count; i++)
            pong(self, &self->links.children[i], sweep);
    }
}

static void send_model(struct link *child, const wtime_sync_model *model)
{
    int64_t words[MODEL_WORDS], word;

    wtimep_model_pack(model, words);
    for (int i = 0; i < MODEL_WORDS; i++) {
        if (i > 0)
            wtimep_link_receive(child, KIND_MODEL, &word);
        wtimep_link_send(child, KIND_MODEL, words[i]);
    }
}

/* Turns `*model` from one that maps to the parent's clock into one that maps to rank 0's. */
static void receive_model(struct rank *self, wtime_sync_model *model)
{
    int64_t words[MODEL_WORDS] = {0};

    for (int i = 0; i < MODEL_WORDS; i++) {
        if (i > 0)
            wtimep_link_send(&self->links.parent, KIND_MODEL, 0);
        wtimep_link_receive(&self->links.parent, KIND_MODEL, &words[i]);
    }

    const wtime_sync_model parent = wtimep_model_unpack(words);

    if (!wtimep_model_is_sound(&parent))
        note_failure(&self->status, WTIME_SYNC_ERR_MESSAGE);
    if (self->status == WTIME_SYNC_OK)
        *model = wtimep_model_compose(model, &parent);
    if (magnitude(model->drift) > 2 * MAX_DRIFT)
        note_failure(&self->status, WTIME_SYNC_ERR_CLOCK);
}

static void take_part(struct rank *self, int64_t budget_ns, wtime_sync_model *model)
{
    const bool is_root = self->transport.rank == 0;

    wtimep_links_open(&self->links, &self->transport, &self->status);
    barrier_down(self);
    barrier_up(self);
    sweep_tree(self, budget_ns);
    barrier_down(self);
    if (!is_root && self->status == WTIME_SYNC_OK &&
        !wtimep_estimate(&self->samples, (double)self->step_ns, self->transport.wander, model))
        self->status = WTIME_SYNC_ERR_CLOCK;
    barrier_up(self);
    if (!is_root)
        receive_model(self, model);
    for (int i = 0; i < self->links.child_count; i++)
        send_model(&self->links.children[i], model);
}

int wtime_sync_measure(const wtime_sync_transport *transport, size_t transport_size,
                       wtime_span budget, wtime_sync_model *model)
{
    struct rank self = {.status = WTIME_SYNC_OK};
    wtime_sync_transport *ours = &self.transport;
    wtime_sync_model result = {.drift = 0};

    if (!wtimep_transport_copy(ours, transport, transport_size))
        return WTIME_SYNC_ERR_ARGUMENT;
    /* The other ranks can be reached, so this rank takes part in order to tell them. */
    if (!model || budget.ns < 0 || budget.ns > MAX_BUDGET_NS || !wtimep_transport_is_sound(ours))
        self.status = WTIME_SYNC_ERR_ARGUMENT;
    self.step_ns = ours->resolution.ns;
    if (model && ours->rank != 0)
        result = *model;
    if (ours->size > 1)
        take_part(&self, budget.ns, &result);
    if (model && self.status == WTIME_SYNC_OK)
        *model = result;
    return self.status;
}

/* From a wait to its cause.
 *
 * The edges at the wait's instant lead to a thread that was computing, and that was *late* by the
 * time from the instant to its start. If that exceeds its slack, it would have been late even had
 * it spent no time in MPI, so it is the cause. Otherwise it was late because it had been waiting
 * itself, and the walk goes on from a sample of that waiting. A walk that comes back to a thread
 * means that the ranks take turns. One that ends at a thread which was held up by moving data has
 * no cause. */
#include "private_config.h"

#include "graph.h"
#include "record/instants.h"

enum {
    SAMPLES_SEARCHED = 16, /* of a thread's inside MPI, for one in which it waited */
    OWN_STEPS = 16,        /* after these, a walk takes over the outcome of one that it meets */
    LOOK_AHEAD = 8         /* for the site at which a thread's next computing ends */
};

/* In place of an instant. */
enum { NO_WAIT = -1, UNKNOWN_WAIT = -2 };

#define IN_PROGRESS UINT32_MAX

struct walker {
    struct graph *graph;
    int64_t *instants_ns;
    struct node **path; /* the nodes of this walk, after its own steps */
    uint64_t walks;
};

static struct node *node_at(const struct graph *graph, uint32_t lane, int instant)
{
    return &graph->lanes[lane].nodes[instant];
}

/* The last node with an edge on the way from one that has an edge. Edges that form a ring, as
 * calls that wait for any one of several requests can make, end somewhere on it. */
static const struct node *last_edge(const struct graph *graph, uint32_t lane, int instant)
{
    uint32_t last = lane;
    struct node *node = node_at(graph, lane, instant);

    while (!node->last_link) {
        const struct node *next = node_at(graph, node->to, instant);

        node->last_link = IN_PROGRESS;
        if (!next->to || next->last_link == IN_PROGRESS)
            break;
        last = node->to;
        node = node_at(graph, last, instant);
    }
    if (node->last_link != IN_PROGRESS)
        last = node->last_link;
    for (node = node_at(graph, lane, instant); node->last_link == IN_PROGRESS;
         node = node_at(graph, node->to, instant))
        node->last_link = last;
    return node_at(graph, last, instant);
}

/* Whether the thread at the end of the edge was held up by work of its own. One that is inside MPI
 * counts too, if it has more to do after that call than the call takes. */
static bool ends_in_work(const struct graph *graph, const struct node *edge, int instant)
{
    const struct observation *seen = &graph->lanes[edge->to].seen[instant];

    if (seen->state == STATE_COMPUTING || seen->state == STATE_WORKING)
        return true;
    return seen->state != STATE_ABSENT && !node_at(graph, edge->to, instant)->to &&
           edge->start_ns - seen->end_ns >= seen->end_ns - seen->begin_ns;
}

/* How many of the lane's samples inside MPI come before the instant. */
static int inside_before(const struct graph_lane *lane, int instant)
{
    int before = 0;

    for (int after = lane->inside_count; before < after;) {
        const int middle = before + (after - before) / 2;

        if (lane->inside[middle] < instant)
            before = middle + 1;
        else
            after = middle;
    }
    return before;
}

static bool is_mostly_inside(const struct graph *graph, const struct graph_lane *lane, int instant)
{
    const int first = instant > SAMPLES_SEARCHED ? instant - SAMPLES_SEARCHED : 0;
    const int limit = instant + SAMPLES_SEARCHED < graph->stretch.length
                          ? instant + SAMPLES_SEARCHED
                          : graph->stretch.length;

    return 2 * (inside_before(lane, limit) - inside_before(lane, first)) > limit - first;
}

/* The instant of a nearby sample in which the thread waited for another's work. Earlier ones come
 * first. The best is a wait for a start, at the place of the thread's latest long call. */
static int find_own_wait(const struct graph *graph, uint32_t number, int instant)
{
    enum { BEST = 4 };
    const struct graph_lane *lane = &graph->lanes[number];
    const int before = inside_before(lane, instant);
    int found = NO_WAIT, best = 0;

    for (int i = 0; i < SAMPLES_SEARCHED && i < lane->inside_count && best < BEST; i++) {
        const int other = lane->inside[i < before ? before - 1 - i : i];
        const struct node *edge = lane->nodes[other].to ? last_edge(graph, number, other) : NULL;

        if (!best && lane->nodes[other].outcome == OUTCOME_UNSPLIT)
            found = UNKNOWN_WAIT;
        if (!edge || !ends_in_work(graph, edge, other))
            continue;

        const int score = 1 + 2 * (edge->slack_ns != NO_START) +
                          (lane->seen[other].place == lane->seen[instant].place);

        if (score > best) {
            best = score;
            found = other;
        }
    }
    return found;
}

/* Returns a node with just the outcome and the cause. `*length` counts the nodes put in `path`. */
static struct node walk(struct walker *walker, uint32_t waiter, int instant, size_t *length)
{
    const struct graph *graph = walker->graph;
    const struct node *edge = last_edge(graph, waiter, instant);
    int64_t late_ns = edge->start_ns - walker->instants_ns[instant];

    walker->walks++;
    for (int steps = 0;; steps++) {
        struct graph_lane *lane = &graph->lanes[edge->to];
        const bool has_slack = (float)late_ns <= edge->slack_ns;
        const int earlier = has_slack ? find_own_wait(graph, edge->to, instant) : NO_WAIT;

        if (earlier < 0 && (earlier == UNKNOWN_WAIT || !ends_in_work(graph, edge, instant) ||
                            (has_slack && is_mostly_inside(graph, lane, instant))))
            return (struct node){.outcome = OUTCOME_WAIT};
        if (earlier < 0)
            return (struct node){
                .cause = edge->to, .cause_instant = (uint16_t)instant, .outcome = OUTCOME_CAUSED};
        if (lane->walk == walker->walks)
            return (struct node){.outcome = OUTCOME_SERIALIZED};
        lane->walk = walker->walks;
        instant = earlier;
        if (steps >= OWN_STEPS && lane->nodes[instant].outcome != OUTCOME_OPEN)
            return lane->nodes[instant];
        if (steps >= OWN_STEPS)
            walker->path[(*length)++] = &lane->nodes[instant];
        edge = last_edge(graph, edge->to, instant);
        /* A long wait may span many steps of a thread that is itself kept waiting in each. Its
         * lateness is then no measure for one of those steps. */
        if (late_ns > lane->nodes[instant].start_ns - lane->seen[instant].begin_ns)
            late_ns = edge->start_ns - walker->instants_ns[instant];
    }
}

static void settle(struct walker *walker, uint32_t waiter, int instant)
{
    size_t length = 1;

    walker->path[0] = node_at(walker->graph, waiter, instant);

    const struct node end = walk(walker, waiter, instant, &length);

    for (size_t i = 0; i < length; i++) {
        walker->path[i]->outcome = end.outcome;
        walker->path[i]->cause = end.cause;
        walker->path[i]->cause_instant = end.cause_instant;
    }
}

static uint64_t site_of_work(const struct graph *graph, const struct graph_lane *lane, int instant)
{
    for (int i = instant; i < graph->stretch.length && i < instant + LOOK_AHEAD; i++)
        if (lane->seen[i].state == STATE_COMPUTING || lane->seen[i].state == STATE_WORKING)
            return lane->seen[i].site;
    return 0;
}

static struct verdict verdict_of(struct walker *walker, uint32_t number, int instant)
{
    const struct graph *graph = walker->graph;
    const struct graph_lane *lane = &graph->lanes[number];
    const struct observation *seen = &lane->seen[instant];
    const struct node *node = &lane->nodes[instant];
    struct verdict verdict = {.site = seen->site,
                              .rank = lane->head.rank,
                              .thread = lane->head.thread,
                              .cause = -1,
                              .call = seen->call,
                              .weight_ns = seen->weight_ns,
                              .instant = (uint16_t)(graph->stretch.first + instant),
                              .size_class = seen->size_class};

    if (seen->state == STATE_WORKING) {
        verdict.outcome = OUTCOME_TRANSFER;
    } else if (node->to && (float)(node->start_ns - seen->begin_ns) <=
                               clock_error_ns(lane, &graph->lanes[node->to], instant)) {
        verdict.outcome = OUTCOME_WAIT;
    } else {
        if (node->outcome == OUTCOME_OPEN)
            settle(walker, number, instant);
        verdict.outcome = node->outcome;
    }
    if (verdict.outcome == OUTCOME_CAUSED) {
        const struct graph_lane *cause = &graph->lanes[node->cause];

        verdict.cause = cause->head.rank;
        verdict.cause_site = site_of_work(graph, cause, node->cause_instant);
        verdict.episode = UINT64_C(1)
                          << mix((uint64_t)cause->seen[node->cause_instant].end_ns) % 64;
    }
    return verdict;
}

void wtimep_graph_judge(struct graph *graph, struct parcel *verdicts)
{
    const struct stretch stretch = graph->stretch;
    struct walker walker = {
        graph, wtimep_arena_allocate(&graph->arena, (size_t)stretch.length * sizeof(int64_t)),
        wtimep_arena_allocate(&graph->arena, (graph->lane_count + 1) * sizeof(struct node *)), 0};

    if (graph->is_incomplete || !walker.instants_ns || !walker.path) {
        verdicts->is_incomplete = true;
        return;
    }
    for (int i = 0; i < stretch.length; i++)
        walker.instants_ns[i] = instant_ns(stretch.level, stretch.first + i);
    for (int i = 0; i < stretch.length; i++)
        for (uint32_t lane = 1; lane <= graph->lane_count; lane++)
            if (graph->lanes[lane].seen[i].state > STATE_COMPUTING) {
                const struct verdict verdict = verdict_of(&walker, lane, i);

                wtimep_parcel_add(verdicts, &verdict, sizeof verdict);
            }
}

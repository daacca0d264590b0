/* From a wait to its cause.
 *
 * The edges at the wait's instant lead to a thread that was computing, and that was *late* by the
 * time from the instant to its start. If that exceeds the waiting in its slack, it would have been
 * late even had it not waited, so it is the cause. Otherwise it is only the messenger, and the walk
 * goes on from a sample of its own waiting. A walk that comes back to a thread means that the ranks
 * take turns. One that ends at a thread which was moving data has no cause. */
#include "private_config.h"

#include "graph.h"
#include "record/instants.h"

enum {
    SAMPLES_SEARCHED = 16, /* of a thread's inside MPI, for one in which it waited */
    NEARBY = 32,           /* samples inside MPI, on either side */
    OWN_STEPS = 16,        /* after these, a walk takes over the outcome of one that it meets */
    LOOK_AHEAD = 8         /* for the site at which a thread's next computing ends */
};

/* In place of an instant. */
enum { OWN_WORK = -1, NOT_KNOWN = -2 };

/* A share of so few samples may be this much too low. */
#define MARGIN 1.5F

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

static bool is_working(const struct observation *seen)
{
    return seen->state == STATE_COMPUTING || seen->state == STATE_WORKING;
}

/* Whether the thread at the end of the edge was held up by work of its own. One that is inside MPI
 * counts too, if it has more to do after that call than the call takes. */
static bool ends_in_work(const struct graph *graph, const struct node *edge, int instant)
{
    const struct observation *seen = &graph->lanes[edge->to].seen[instant];

    if (is_working(seen))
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

/* What the thread's samples inside MPI around an instant say. */
struct habit {
    float waiting; /* their share that is not transfer */
    bool mostly_computes;
};

static struct habit habit_of(const struct graph_lane *lane, int instant)
{
    const int before = inside_before(lane, instant);
    const int first = before > NEARBY ? before - NEARBY : 0;
    const int limit = before + NEARBY < lane->inside_count ? before + NEARBY : lane->inside_count;

    if (!limit)
        return (struct habit){0, true};
    return (struct habit){(float)(lane->waits[limit] - lane->waits[first]) / (float)(limit - first),
                          lane->inside[limit - 1] - lane->inside[first] >= 2 * (limit - first - 1)};
}

/* The instant of a nearby sample in which the thread waited for another's work. Earlier ones come
 * first. The best is a wait for a start, at the place of the thread's latest long call. */
static int find_own_wait(const struct graph *graph, uint32_t number, int instant)
{
    enum { BEST = 4 };
    const struct graph_lane *lane = &graph->lanes[number];
    const int before = inside_before(lane, instant);
    int found = OWN_WORK, best = 0;

    for (int i = 0; i < SAMPLES_SEARCHED && i < lane->inside_count && best < BEST; i++) {
        const int other = lane->inside[i < before ? before - 1 - i : i];
        const struct node *edge = lane->nodes[other].to ? last_edge(graph, number, other) : NULL;

        if (!best && lane->nodes[other].outcome == OUTCOME_UNSPLIT)
            found = NOT_KNOWN;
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

/* The instant of the wait that made the thread at the end of the edge late by `late_ns`, or else
 * why there is none. The transfer in its slack excuses nothing, since the other ranks have that
 * too. */
static int find_excuse(const struct graph *graph, const struct node *edge, int instant,
                       int64_t late_ns)
{
    const struct graph_lane *lane = &graph->lanes[edge->to];
    const struct observation *seen = &lane->seen[instant];

    if ((float)late_ns > edge->slack_ns)
        return ends_in_work(graph, edge, instant) ? OWN_WORK : NOT_KNOWN;

    const struct habit habit = habit_of(lane, instant);
    const int wait = (float)late_ns <= MARGIN * habit.waiting * edge->slack_ns
                         ? find_own_wait(graph, edge->to, instant)
                         : OWN_WORK;

    if (wait != OWN_WORK || is_working(seen))
        return wait;
    return habit.mostly_computes && seen->state != STATE_ABSENT ? OWN_WORK : NOT_KNOWN;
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
        const int earlier = find_excuse(graph, edge, instant, late_ns);

        if (earlier == NOT_KNOWN)
            return (struct node){.outcome = OUTCOME_WAIT};
        if (earlier == OWN_WORK)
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
        if (is_working(&lane->seen[i]))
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
                              .lane = lane->head.lane,
                              .call = seen->call,
                              .weight_ns = seen->weight_ns,
                              .instant = (uint16_t)(graph->stretch.first + instant),
                              .size_class = seen->size_class};

    if (lane->is_listener) {
        verdict.outcome = OUTCOME_LISTENING;
    } else if (seen->state == STATE_WORKING) {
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
        verdict.cause_lane = cause->head.lane;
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
    wtimep_graph_join_threads(graph);
    for (int i = 0; i < stretch.length; i++)
        walker.instants_ns[i] = instant_ns(stretch.level, stretch.first + i);
    for (int i = 0; i < stretch.length; i++)
        for (uint32_t lane = 1; lane <= graph->lane_count; lane++)
            if (graph->lanes[lane].seen[i].state > STATE_COMPUTING) {
                const struct verdict verdict = verdict_of(&walker, lane, i);

                wtimep_parcel_add(verdicts, &verdict, sizeof verdict);
            }
}

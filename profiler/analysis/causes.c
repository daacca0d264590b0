/* From a wait to its cause.
 *
 * The edges at the wait's instant lead to a thread that was computing. That thread was *late* by
 * the time from the instant to its start. If it was later than its own earlier waiting can explain,
 * it is the cause. Otherwise it only passed a delay on, and the walk continues from a sample of
 * that earlier waiting. If a walk comes back to a thread, the ranks take turns. If it ends at a
 * thread that was moving data, the wait has no cause.
 *
 * A thread that is itself waiting for the late one has caught up with it. So whatever it delayed
 * before its last meeting with that one explains nothing. */
#include "private_config.h"

#include "graph.h"
#include "record/instants.h"

enum {
    SAMPLES_SEARCHED = 16, /* so many of a thread's samples in MPI are searched for a wait */
    NEARBY = 32,           /* so many samples in MPI, on either side, show a thread's behaviour */
    OWN_STEPS = 16,        /* after so many steps, a walk reuses the outcome of one that it meets */
    LOOK_AHEAD = 8         /* so many instants are searched for a thread's next computing */
};

/* A function that looks for the instant of an earlier wait returns these if there is none. */
enum { OWN_WORK = -1, NOT_KNOWN = -2 };

/* The share of waiting among the NEARBY samples may be too low by this factor. */
#define MARGIN 1.5F

#define IN_PROGRESS UINT32_MAX

struct walker {
    struct graph *graph;
    struct node **path; /* the nodes that get the outcome of this walk */
    uint64_t walks;
};

static struct node *node_at(const struct graph *graph, uint32_t lane, int instant)
{
    return &graph->lanes[lane].nodes[instant];
}

/* Follows the edges from a node that has one, and returns the last node with an edge. Calls that
 * wait for any one of several requests can make a ring of edges, which is cut at some node. */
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

/* Whether the thread at the end of the edge was held up by work of its own. That also holds for a
 * thread inside a call, if the time from that call's exit to the start is longer than the call. */
static bool ends_in_work(const struct graph *graph, const struct node *edge, int instant)
{
    const struct observation *seen = &graph->lanes[edge->to].seen[instant];

    if (is_work(seen->state))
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
struct behaviour {
    float waiting; /* the share of them that is not transfer */
    bool mostly_computes;
};

static struct behaviour behaviour_near(const struct graph_lane *lane, int instant)
{
    const int before = inside_before(lane, instant);
    const int first = before > NEARBY ? before - NEARBY : 0;
    const int limit = before + NEARBY < lane->inside_count ? before + NEARBY : lane->inside_count;

    if (!limit)
        return (struct behaviour){0, true};
    return (struct behaviour){
        (float)(lane->waits[limit] - lane->waits[first]) / (float)(limit - first),
        lane->inside[limit - 1] - lane->inside[first] >= 2 * (limit - first - 1)};
}

/* Returns the instant of a nearby sample in which the thread waited for another's work. It prefers
 * a wait for a start, then one at the call site of the thread's latest long call, and then one
 * before the instant. Of the samples of one call it draws one by lot, since the last would stand
 * only for what the other thread did just before its start. */
static int find_own_wait(const struct graph *graph, uint32_t number, int instant)
{
    enum { BEST = 4 };
    const struct graph_lane *lane = &graph->lanes[number];
    const int before = inside_before(lane, instant);
    int found = OWN_WORK, best = 0;
    unsigned draws = 0;

    for (int i = 0; i < SAMPLES_SEARCHED && i < lane->inside_count; i++) {
        const int other = lane->inside[i < before ? before - 1 - i : i];

        if (best == BEST && lane->seen[other].begin_ns != lane->seen[found].begin_ns)
            break;

        const struct node *edge = lane->nodes[other].to ? last_edge(graph, number, other) : NULL;

        if (!best && lane->nodes[other].outcome == OUTCOME_UNSPLIT)
            found = NOT_KNOWN;
        if (!edge || !ends_in_work(graph, edge, other))
            continue;

        const int score = 1 + 2 * (edge->prior_mpi_ns != NO_START) +
                          (lane->seen[other].place == lane->seen[instant].place);

        if (score > best) {
            best = score;
            found = other;
            draws = 1;
        } else if (score == best && lane->seen[other].begin_ns == lane->seen[found].begin_ns &&
                   mix((uint64_t)instant << 16 | (unsigned)other) % ++draws == 0) {
            found = other;
        }
    }
    return found;
}

/* The instant of the wait that made the thread at the end of the edge late by `late_ns`, or else
 * why there is none. Only earlier waiting can explain lateness. Transfer time cannot, since all
 * ranks pay it. */
static int find_earlier_wait(const struct graph *graph, const struct node *edge, int instant,
                             int64_t late_ns)
{
    const struct graph_lane *lane = &graph->lanes[edge->to];
    const struct observation *seen = &lane->seen[instant];

    if (lane->nodes[instant].is_idle)
        return NOT_KNOWN; /* its rank was moving data */
    if ((float)late_ns <= -edge->prior_mpi_ns)
        return NOT_KNOWN; /* a pause of wtime's own made it late */
    if ((float)late_ns > edge->prior_mpi_ns)
        return ends_in_work(graph, edge, instant) ? OWN_WORK : NOT_KNOWN;

    const struct behaviour behaviour = behaviour_near(lane, instant);
    const int wait = (float)late_ns <= MARGIN * behaviour.waiting * edge->prior_mpi_ns
                         ? find_own_wait(graph, edge->to, instant)
                         : OWN_WORK;

    if (wait != OWN_WORK || is_work(seen->state))
        return wait;
    return behaviour.mostly_computes && seen->state != STATE_ABSENT ? OWN_WORK : NOT_KNOWN;
}

/* The time from the instant to the start that the edge waits for. */
static int64_t lateness_ns(const struct graph *graph, const struct node *edge, int instant)
{
    return edge->start_ns - instant_ns(graph->stretch.level, graph->stretch.first + instant);
}

static bool waits_for(const struct graph *graph, uint32_t lane, uint32_t other, int instant)
{
    return node_at(graph, lane, instant)->to && last_edge(graph, lane, instant)->to == other;
}

/* Returns a node with just the outcome and the cause. `*length` counts the nodes put in `path`. */
static struct node walk(struct walker *walker, uint32_t waiter, int instant, size_t *length)
{
    const struct graph *graph = walker->graph;
    const struct node *edge = last_edge(graph, waiter, instant);
    const uint32_t first_late = edge->to;
    const int first_instant = instant;
    int64_t late_ns = lateness_ns(graph, edge, instant);

    walker->walks++;
    for (int steps = 0;; steps++) {
        struct graph_lane *lane = &graph->lanes[edge->to];
        const int earlier = find_earlier_wait(graph, edge, instant, late_ns);
        const struct node own_work = {
            .cause = edge->to, .cause_instant = (uint16_t)instant, .outcome = OUTCOME_CAUSED};

        if (earlier == NOT_KNOWN)
            return (struct node){.outcome = OUTCOME_WAIT};
        if (earlier == OWN_WORK)
            return own_work;
        if (lane->walk == walker->walks)
            return (struct node){.outcome = OUTCOME_SERIALIZED};
        lane->walk = walker->walks;
        instant = earlier;
        if (steps >= OWN_STEPS && lane->nodes[instant].outcome != OUTCOME_OPEN)
            return lane->nodes[instant];
        if (steps >= OWN_STEPS)
            walker->path[(*length)++] = &lane->nodes[instant];
        edge = last_edge(graph, edge->to, instant);
        if (late_ns <= lane->nodes[instant].start_ns - lane->seen[instant].begin_ns)
            continue;
        if (waits_for(graph, edge->to, first_late, first_instant))
            return own_work;
        /* The lateness has built up over several steps, so it is measured again from this edge. */
        late_ns = lateness_ns(graph, edge, instant);
    }
}

static void find_cause(struct walker *walker, uint32_t waiter, int instant)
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
        if (is_work(lane->seen[i].state))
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
            find_cause(walker, number, instant);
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

/* The verdicts on absent ranks come first, since they may leave the instant out for all. */
static void judge_instant(struct walker *walker, int instant, struct buffer *verdicts)
{
    const struct graph *graph = walker->graph;

    for (int rank = 0; rank < graph->ranks; rank++) {
        const uint32_t main_lane = graph->of_rank[rank].first + graph->of_rank[rank].count - 1;
        const struct verdict absent = {.rank = rank,
                                       .instant = (uint16_t)(graph->stretch.first + instant),
                                       .outcome = OUTCOME_ABSENT};

        if (graph->of_rank[rank].count &&
            graph->lanes[main_lane].seen[instant].state == STATE_ABSENT)
            wtimep_buffer_add(verdicts, &absent, sizeof absent);
    }
    for (uint32_t lane = 1; lane <= graph->lane_count; lane++)
        if (graph->lanes[lane].seen[instant].state > STATE_COMPUTING) {
            const struct verdict verdict = verdict_of(walker, lane, instant);

            wtimep_buffer_add(verdicts, &verdict, sizeof verdict);
        }
}

void wtimep_graph_judge(struct graph *graph, struct buffer *verdicts)
{
    struct walker walker = {
        graph,
        wtimep_arena_allocate(&graph->arena, (graph->lane_count + 1) * sizeof(struct node *)), 0};

    verdicts->is_incomplete |= graph->arena.is_incomplete;
    if (verdicts->is_incomplete || !graph->lanes)
        return;
    wtimep_graph_join_threads(graph);
    for (int i = 0; i < graph->stretch.length; i++)
        judge_instant(&walker, i, verdicts);
}

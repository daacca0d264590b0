/* A rank with several threads in MPI is judged as a whole.
 *
 * A *listener* is a thread that sits in MPI until a message comes, while the rank goes on with its
 * work. Its calls hold up nobody. The call of any other thread holds up its rank. Where the threads
 * take turns at MPI, the others only seem to compute meanwhile, and in truth wait with it. */
#include "private_config.h"

#include "graph.h"

enum { LISTENER_PART = 10 }; /* a listener computes less than this part of the main thread's time */

static bool is_in_mpi(const struct observation *seen)
{
    return seen->state > STATE_COMPUTING;
}

/* Whether `other` entered or left a call before `call` ended, and so did not wait for that. */
static bool overtakes(const struct observation *other, const struct observation *call)
{
    return is_in_mpi(call) && other->state != STATE_ABSENT && other->end_ns < call->end_ns;
}

/* Only the time from the thread's first sampled call to its last counts, since a listener may live
 * for just a part of the run. */
static bool is_listener(const struct graph_lane *lane, const struct graph_lane *main_lane)
{
    int computing = 0, main_computing = 0;
    bool is_overtaken = false;

    if (!lane->inside_count)
        return false;
    for (int i = lane->inside[0]; i <= lane->inside[lane->inside_count - 1]; i++) {
        computing += is_work(lane->seen[i].state);
        main_computing += main_lane->seen[i].state == STATE_COMPUTING;
        is_overtaken |= overtakes(&main_lane->seen[i], &lane->seen[i]);
    }
    return is_overtaken && LISTENER_PART * computing < main_computing;
}

/* Of the threads from `first` to `last`, the one that was the next to enter or leave a call. */
static const struct graph_lane *next_to_move(const struct graph_lane *first,
                                             const struct graph_lane *last, int instant)
{
    const struct graph_lane *next = last;

    for (const struct graph_lane *lane = first; lane < last; lane++)
        if (!lane->is_listener && lane->seen[instant].state != STATE_ABSENT &&
            lane->seen[instant].end_ns < next->seen[instant].end_ns)
            next = lane;
    return next;
}

static bool take_turns(const struct graph_lane *first, const struct graph_lane *last, int instants)
{
    for (int i = 0; i < instants; i++) {
        const struct graph_lane *next = next_to_move(first, last, i);

        for (const struct graph_lane *lane = first; lane <= last; lane++)
            if (!lane->is_listener && overtakes(&next->seen[i], &lane->seen[i]))
                return false;
    }
    return true;
}

/* A record has the thread that called MPI_Init last. */
static void join_rank(struct graph_lane *first, struct graph_lane *last, int instants)
{
    for (struct graph_lane *lane = first; lane < last; lane++)
        lane->is_listener = is_listener(lane, last);
    if (!take_turns(first, last, instants))
        return;
    for (int i = 0; i < instants; i++) {
        const struct graph_lane *next = next_to_move(first, last, i);
        const struct node edge = next->nodes[i];

        for (struct graph_lane *lane = first; lane <= last; lane++)
            if (next->seen[i].state == STATE_INSIDE && lane->seen[i].state == STATE_COMPUTING) {
                lane->nodes[i] = edge;
                lane->nodes[i].is_idle = true;
            }
    }
}

void wtimep_graph_join_threads(struct graph *graph)
{
    for (int rank = 0; rank < graph->ranks; rank++) {
        struct graph_lane *first = &graph->lanes[graph->of_rank[rank].first];

        if (graph->of_rank[rank].count > 1)
            join_rank(first, first + graph->of_rank[rank].count - 1, graph->stretch.length);
    }
}

#include "private_config.h"

#include <stdlib.h>
#include <string.h>

#include "ranks.h"

/* Up to so many ranks, a reader sees from the ranges how many they are. */
enum { FEW_RANKS = 8 };

void wtimep_ranks_add(struct rank_list *list, int rank)
{
    if (list->count && rank == list->newest)
        return;

    const bool begins_range = !list->count || rank != list->newest + 1;

    list->count++;
    list->newest = rank;
    list->range_count += begins_range;
    if (list->range_count > RANGES_KEPT)
        return;
    if (begins_range)
        list->ranges[list->range_count - 1].first = rank;
    list->ranges[list->range_count - 1].last = rank;
}

struct label wtimep_ranks_label(const struct rank_list *list)
{
    struct label ranges = {""};

    for (int i = 0; i < list->range_count && i < RANGES_KEPT; i++) {
        ranges = wtimep_label("%s%s%d", ranges.text, i ? ", " : "", list->ranges[i].first);
        if (list->ranges[i].last > list->ranges[i].first)
            ranges = wtimep_label("%s-%d", ranges.text, list->ranges[i].last);
    }
    if (list->range_count > RANGES_KEPT)
        return wtimep_label("%d ranks (%s, ...)", list->count, ranges.text);
    if (list->count > FEW_RANKS)
        return wtimep_label("%d ranks (%s)", list->count, ranges.text);
    return wtimep_label("Rank%s %s", list->count == 1 ? "" : "s", ranges.text);
}

struct rank_list wtimep_ranks_late(const struct findings *job)
{
    struct rank_list list = {0};
    bool *is_late = calloc((size_t)job->ranks, sizeof *is_late);

    for (size_t i = 0; is_late && i < job->late_count; i++)
        is_late[job->late[i].rank] = true;
    for (int rank = 0; is_late && rank < job->ranks; rank++)
        if (is_late[rank])
            wtimep_ranks_add(&list, rank);
    free(is_late);
    return list;
}

enum likeness { SAME_PEER_AND_TAG, SAME_TAG, SAME_FUNCTION };

static bool belongs(const struct open_call *call, const struct rank_group *group,
                    enum likeness likeness)
{
    if (!call->function || !group->function)
        return call->function == group->function;
    return strcmp(call->function, group->function) == 0 &&
           (likeness > SAME_TAG || call->tag == group->tag) &&
           (likeness > SAME_PEER_AND_TAG || call->peer == group->peer);
}

/* Returns the new number of groups. */
static size_t join_group(struct rank_group *groups, size_t count, const struct open_call *call,
                         enum likeness likeness)
{
    struct rank_group *group = groups;

    while (group < groups + count && !belongs(call, group, likeness))
        group++;
    if (group == groups + MAX_RANK_GROUPS)
        return count;
    if (group == groups + count) {
        *group = (struct rank_group){
            .function = call->function, .peer = call->peer, .tag = call->tag, .min_ns = INT64_MAX};
        count++;
    }
    wtimep_ranks_add(&group->ranks, call->rank);
    group->peer = group->peer == call->peer ? call->peer : -1;
    group->tag = group->tag == call->tag ? call->tag : -1;
    group->min_ns = call->for_ns < group->min_ns ? call->for_ns : group->min_ns;
    group->max_ns = call->for_ns > group->max_ns ? call->for_ns : group->max_ns;
    return count;
}

static size_t group_by(struct rank_group *groups, const struct findings *job,
                       enum likeness likeness)
{
    size_t count = 0, next = 0;

    for (int rank = 0; rank < job->ranks; rank++) {
        const struct open_call outside = {rank, NULL, job->per_rank[rank].outside_ns, -1, -1};
        const size_t first = next;

        while (next < job->open_call_count && job->open_calls[next].rank == rank)
            count = join_group(groups, count, &job->open_calls[next++], likeness);
        if (next == first && job->per_rank[rank].is_present)
            count = join_group(groups, count, &outside, likeness);
    }
    return count;
}

static int compare_groups(const void *left, const void *right)
{
    const struct rank_list *a = &((const struct rank_group *)left)->ranks,
                           *b = &((const struct rank_group *)right)->ranks;

    return a->count != b->count ? a->count - b->count : a->newest - b->newest;
}

size_t wtimep_ranks_group(struct rank_group groups[MAX_RANK_GROUPS], size_t wanted,
                          const struct findings *job)
{
    size_t count = group_by(groups, job, SAME_PEER_AND_TAG);

    if (count > wanted)
        count = group_by(groups, job, SAME_TAG);
    if (count > wanted)
        count = group_by(groups, job, SAME_FUNCTION);
    qsort(groups, count, sizeof *groups, compare_groups);
    return count;
}

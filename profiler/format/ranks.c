#include "private_config.h"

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

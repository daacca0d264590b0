/* Sets of ranks, in few words however many they are. */
#ifndef WTIME_RANKS_INCLUDED
#define WTIME_RANKS_INCLUDED

#include "label.h"

enum { RANGES_KEPT = 4 };

/* Empty when zeroed. */
struct rank_list {
    int count, newest;
    int range_count; /* of all ranges, including those that are not kept */
    struct {
        int first, last;
    } ranges[RANGES_KEPT];
};

/* Ranks have to come in rising order, and may repeat. */
void wtimep_ranks_add(struct rank_list *list, int rank);

/* To begin a sentence: "Rank 5", "Ranks 0, 2-4", or "9999 ranks (0-4, 6-9999)". */
struct label wtimep_ranks_label(const struct rank_list *list);

#endif

/* The binomial tree over the ranks. Rank r has the children r + stride, for each power of two from
 * its first stride down to 1. That order serves the child with the most descendants first. */
#ifndef WTIME_SYNC_TREE_INCLUDED
#define WTIME_SYNC_TREE_INCLUDED

enum { MAX_CHILDREN = 31 };

static inline int tree_parent(int rank)
{
    return rank & (rank - 1);
}

/* 0 for a leaf. */
static inline int tree_first_stride(int rank, int size)
{
    int stride = rank == 0 ? 1 << (MAX_CHILDREN - 1) : (rank & -rank) / 2;

    while (stride >= size - rank)
        stride /= 2;
    return stride;
}

#endif

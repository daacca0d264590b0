/* Collective communication. See calls.h for the form of a row. */
#ifndef WTIME_CALLS_COLLECTIVES_INCLUDED
#define WTIME_CALLS_COLLECTIVES_INCLUDED

/* clang-format off */

/* `pattern` says which ranks' data a rank needs. `bytes` is what it exchanges with each of them. */
#define COLLECTIVES(X, name, iname, waits, pattern, bytes, ...)                                    \
    X(name, waits, COLLECTIVE(pattern, bytes), __VA_ARGS__)                                        \
    X(iname, LOCAL, ICOLLECTIVE(pattern), __VA_ARGS__, request)                                    \
    X(name##_init, LOCAL, COLLECTIVE_INIT(pattern), __VA_ARGS__, info, request)

#define COLLECTIVE_CALLS(X) COLLECTIVES(X, MPI_Barrier, MPI_Ibarrier, BARRIER, NEEDS_ALL, 0, comm)

#define LARGE_COLLECTIVE_CALLS(X)                                                                  \
    COLLECTIVES(X, MPI_Bcast, MPI_Ibcast, ON_COMM, NEEDS_ROOT, BYTES(count, type),                 \
                buffer, count, type, root, comm)                                                   \
    COLLECTIVES(X, MPI_Reduce, MPI_Ireduce, ON_COMM, ROOT_NEEDS_ALL, BYTES(count, type),           \
                from, to, count, type, op, root, comm)                                             \
    COLLECTIVES(X, MPI_Allreduce, MPI_Iallreduce, SYNCHRONIZING, NEEDS_ALL, BYTES(count, type),    \
                from, to, count, type, op, comm)                                                   \
    COLLECTIVES(X, MPI_Scan, MPI_Iscan, ON_COMM, NEEDS_LOWER, BYTES(count, type),                  \
                from, to, count, type, op, comm)                                                   \
    COLLECTIVES(X, MPI_Exscan, MPI_Iexscan, ON_COMM, NEEDS_LOWER, BYTES(count, type),              \
                from, to, count, type, op, comm)                                                   \
    COLLECTIVES(X, MPI_Reduce_scatter_block, MPI_Ireduce_scatter_block, SYNCHRONIZING, NEEDS_ALL,  \
                BYTES(count, type), from, to, count, type, op, comm)                               \
    COLLECTIVES(X, MPI_Reduce_scatter, MPI_Ireduce_scatter, SYNCHRONIZING, NEEDS_ALL,              \
                MEAN_BYTES(counts, type), from, to, counts, type, op, comm)                        \
    COLLECTIVES(X, MPI_Gather, MPI_Igather, ON_COMM, ROOT_NEEDS_ALL,                               \
                is_in_place(from) ? BYTES(count2, type2) : BYTES(count, type),                     \
                from, count, type, to, count2, type2, root, comm)                                  \
    COLLECTIVES(X, MPI_Gatherv, MPI_Igatherv, ON_COMM, ROOT_NEEDS_ALL,                             \
                is_in_place(from) ? OWN_BYTES(counts2, type2) : BYTES(count, type),                \
                from, count, type, to, counts2, offsets2, type2, root, comm)                       \
    COLLECTIVES(X, MPI_Scatter, MPI_Iscatter, ON_COMM, NEEDS_ROOT,                                 \
                is_in_place(to) ? BYTES(count, type) : BYTES(count2, type2),                       \
                from, count, type, to, count2, type2, root, comm)                                  \
    COLLECTIVES(X, MPI_Scatterv, MPI_Iscatterv, ON_COMM, NEEDS_ROOT,                               \
                is_in_place(to) ? OWN_BYTES(counts, type) : BYTES(count2, type2),                  \
                from, counts, offsets, type, to, count2, type2, root, comm)                        \
    COLLECTIVES(X, MPI_Allgather, MPI_Iallgather, SYNCHRONIZING, NEEDS_ALL, BYTES(count2, type2),  \
                from, count, type, to, count2, type2, comm)                                        \
    COLLECTIVES(X, MPI_Allgatherv, MPI_Iallgatherv, SYNCHRONIZING, NEEDS_ALL,                      \
                MEAN_BYTES(counts2, type2), from, count, type, to, counts2, offsets2, type2, comm) \
    COLLECTIVES(X, MPI_Alltoall, MPI_Ialltoall, SYNCHRONIZING, NEEDS_ALL, BYTES(count2, type2),    \
                from, count, type, to, count2, type2, comm)                                        \
    COLLECTIVES(X, MPI_Alltoallv, MPI_Ialltoallv, ON_COMM, NEEDS_ALL, MEAN_BYTES(counts2, type2),  \
                from, counts, offsets, type, to, counts2, offsets2, type2, comm)                   \
    COLLECTIVES(X, MPI_Alltoallw, MPI_Ialltoallw, ON_COMM, NEEDS_ALL,                              \
                MEAN_BYTES_OF_TYPES(counts2, types2),                                              \
                from, counts, offsets, types, to, counts2, offsets2, types2, comm)                 \
    COLLECTIVES(X, MPI_Neighbor_allgather, MPI_Ineighbor_allgather, ON_COMM, NEEDS_NEIGHBOURS,     \
                BYTES(count, type), from, count, type, to, count2, type2, comm)                    \
    COLLECTIVES(X, MPI_Neighbor_allgatherv, MPI_Ineighbor_allgatherv, ON_COMM, NEEDS_NEIGHBOURS,   \
                BYTES(count, type), from, count, type, to, counts2, offsets2, type2, comm)         \
    COLLECTIVES(X, MPI_Neighbor_alltoall, MPI_Ineighbor_alltoall, ON_COMM, NEEDS_NEIGHBOURS,       \
                BYTES(count, type), from, count, type, to, count2, type2, comm)                    \
    COLLECTIVES(X, MPI_Neighbor_alltoallv, MPI_Ineighbor_alltoallv, ON_COMM, NEEDS_NEIGHBOURS,     \
                UNKNOWN_BYTES, from, counts, offsets, type, to, counts2, offsets2, type2, comm)    \
    COLLECTIVES(X, MPI_Neighbor_alltoallw, MPI_Ineighbor_alltoallw, ON_COMM, NEEDS_NEIGHBOURS,     \
                UNKNOWN_BYTES, from, counts, offsets, types, to, counts2, offsets2, types2, comm)

/* clang-format on */

#endif

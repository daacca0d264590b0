/* Collective communication. See calls.h for the form of a row. */
#ifndef WTIME_WRAP_COLLECTIVES_INCLUDED
#define WTIME_WRAP_COLLECTIVES_INCLUDED

#include "preload/harmonize.h"
#include "requests.h"
#include "sizes.h"

/* A collective's *pattern* is an operation whose kind says whom this rank needs, and whose peer is
 * the root. OP_RECEIVE stands for the neighbours. */
#define PATTERN(kind, root) ((struct operation){kind, .peer = (root)})
#define NEEDS_ALL PATTERN(OP_COLLECTIVE, 0)
#define NEEDS_NOBODY PATTERN(OP_LOOSE, 0)
#define NEEDS_LOWER PATTERN(OP_SCAN, 0)
#define NEEDS_ROOT wtimep_from_root(object, comm, root)
#define ROOT_NEEDS_ALL wtimep_to_root(object, root)
#define NEEDS_NEIGHBOURS wtimep_from_neighbours(object, comm)

struct operation wtimep_from_root(struct object *object, mpi_handle comm, int root);
struct operation wtimep_to_root(const struct object *object, int root);
struct operation wtimep_from_neighbours(struct object *object, mpi_handle comm);

/* Counts a collective, and returns it as a need. */
struct operation wtimep_start_collective(struct mpi_thread *thread, struct object *object,
                                         struct operation pattern);

/* Logs a send in `stream` to each of the partners. */
void wtimep_start_sends(struct lane *lane, struct partners *partners, uint32_t stream,
                        uint32_t ordinal, int64_t mark_ns);

/* The ends of a blocking, a non-blocking and a persistent collective. */
void wtimep_end_collective(struct mpi_thread *thread, struct object *object,
                           struct operation pattern, unsigned size_class);
void wtimep_end_icollective(struct mpi_thread *thread, struct object *object,
                            struct operation pattern, void *request);
void wtimep_end_collective_init(struct mpi_thread *thread, struct object *object,
                                struct operation pattern, void *request);

/* The `last` hook of a blocking collective. */
void wtimep_after_collective(int error, mpi_handle comm, bool synchronizes);

/* clang-format off */

#define ON_COMM(expression)                                                                        \
    __extension__({ struct object *const object = comm_of(thread, comm); expression; })

/* On an intercommunicator, some ranks' counts and types mean nothing. */
#define IF_INTRA(bytes) (object->is_inter ? UNKNOWN_BYTES : (bytes))
#define BLOCKS(pattern, bytes)                                                                     \
    ON_COMM(wtimep_end_collective(thread, object, pattern, size_class_of(bytes)))

#define DEFERRED_FORMS(X, name, iname, pattern, ...)                                               \
    X(iname, NOTHING, ON_COMM(wtimep_end_icollective(thread, object, pattern, request)), NOTHING,  \
      __VA_ARGS__, request)                                                                        \
    X(name##_init, NOTHING, ON_COMM(wtimep_end_collective_init(thread, object, pattern, request)), \
      NOTHING, __VA_ARGS__, info, request)

/* `synchronizes` is true if no rank can leave before all have entered. `bytes` is what a rank
 * exchanges with each other one; see sizes.h. */
#define COLLECTIVE(X, name, iname, pattern, synchronizes, bytes, ...)                              \
    X(name, looks_ahead(thread, comm) ? ON_COMM(SIZE_AHEAD(IF_INTRA(bytes))) : NOTHING,            \
      BLOCKS(pattern, SIZE_KNOWN(IF_INTRA(bytes))),                                                \
      wtimep_after_collective(error, comm, synchronizes), __VA_ARGS__)                             \
    DEFERRED_FORMS(X, name, iname, pattern, __VA_ARGS__)

/* Under --harmonize the barrier has had its chance to resync before the ranks left together. */
#define COLLECTIVE_CALLS(X)                                                                        \
    X(Barrier, next = barrier_to_call(thread, next), BLOCKS(NEEDS_ALL, IF_INTRA(0)),               \
      wrapping() & WRAP_HARMONIZE && !error ? NOTHING : wtimep_after_collective(error, comm, true),\
      comm)                                                                                        \
    DEFERRED_FORMS(X, Barrier, Ibarrier, NEEDS_ALL, comm)

#define LARGE_COLLECTIVE_CALLS(X)                                                                  \
    COLLECTIVE(X, Bcast, Ibcast, NEEDS_ROOT, false, BYTES(count, type),                            \
               buffer, count, type, root, comm)                                                    \
    COLLECTIVE(X, Reduce, Ireduce, ROOT_NEEDS_ALL, false, BYTES(count, type),                      \
               from, to, count, type, op, root, comm)                                              \
    COLLECTIVE(X, Allreduce, Iallreduce, NEEDS_ALL, true, BYTES(count, type),                      \
               from, to, count, type, op, comm)                                                    \
    COLLECTIVE(X, Scan, Iscan, NEEDS_LOWER, false, BYTES(count, type),                             \
               from, to, count, type, op, comm)                                                    \
    COLLECTIVE(X, Exscan, Iexscan, NEEDS_LOWER, false, BYTES(count, type),                         \
               from, to, count, type, op, comm)                                                    \
    COLLECTIVE(X, Reduce_scatter_block, Ireduce_scatter_block, NEEDS_ALL, true,                    \
               BYTES(count, type), from, to, count, type, op, comm)                                \
    COLLECTIVE(X, Reduce_scatter, Ireduce_scatter, NEEDS_ALL, true, MEAN_BYTES(counts, type),      \
               from, to, counts, type, op, comm)                                                   \
    COLLECTIVE(X, Gather, Igather, ROOT_NEEDS_ALL, false,                                          \
               is_in_place(from) ? BYTES(count2, type2) : BYTES(count, type),                      \
               from, count, type, to, count2, type2, root, comm)                                   \
    COLLECTIVE(X, Gatherv, Igatherv, ROOT_NEEDS_ALL, false,                                        \
               is_in_place(from) ? OWN_BYTES(counts2, type2) : BYTES(count, type),                 \
               from, count, type, to, counts2, offsets2, type2, root, comm)                        \
    COLLECTIVE(X, Scatter, Iscatter, NEEDS_ROOT, false,                                            \
               is_in_place(to) ? BYTES(count, type) : BYTES(count2, type2),                        \
               from, count, type, to, count2, type2, root, comm)                                   \
    COLLECTIVE(X, Scatterv, Iscatterv, NEEDS_ROOT, false,                                          \
               is_in_place(to) ? OWN_BYTES(counts, type) : BYTES(count2, type2),                   \
               from, counts, offsets, type, to, count2, type2, root, comm)                         \
    COLLECTIVE(X, Allgather, Iallgather, NEEDS_ALL, true, BYTES(count2, type2),                    \
               from, count, type, to, count2, type2, comm)                                         \
    COLLECTIVE(X, Allgatherv, Iallgatherv, NEEDS_ALL, true, MEAN_BYTES(counts2, type2),            \
               from, count, type, to, counts2, offsets2, type2, comm)                              \
    COLLECTIVE(X, Alltoall, Ialltoall, NEEDS_ALL, true, BYTES(count2, type2),                      \
               from, count, type, to, count2, type2, comm)                                         \
    COLLECTIVE(X, Alltoallv, Ialltoallv, NEEDS_ALL, false, MEAN_BYTES(counts2, type2),             \
               from, counts, offsets, type, to, counts2, offsets2, type2, comm)                    \
    COLLECTIVE(X, Alltoallw, Ialltoallw, NEEDS_ALL, false, MEAN_BYTES_OF_TYPES(counts2, types2),   \
               from, counts, offsets, types, to, counts2, offsets2, types2, comm)                  \
    COLLECTIVE(X, Neighbor_allgather, Ineighbor_allgather, NEEDS_NEIGHBOURS, false,                \
               BYTES(count, type), from, count, type, to, count2, type2, comm)                     \
    COLLECTIVE(X, Neighbor_allgatherv, Ineighbor_allgatherv, NEEDS_NEIGHBOURS, false,              \
               BYTES(count, type), from, count, type, to, counts2, offsets2, type2, comm)          \
    COLLECTIVE(X, Neighbor_alltoall, Ineighbor_alltoall, NEEDS_NEIGHBOURS, false,                  \
               BYTES(count, type), from, count, type, to, count2, type2, comm)                     \
    COLLECTIVE(X, Neighbor_alltoallv, Ineighbor_alltoallv, NEEDS_NEIGHBOURS, false, UNKNOWN_BYTES, \
               from, counts, offsets, type, to, counts2, offsets2, type2, comm)                    \
    COLLECTIVE(X, Neighbor_alltoallw, Ineighbor_alltoallw, NEEDS_NEIGHBOURS, false, UNKNOWN_BYTES, \
               from, counts, offsets, types, to, counts2, offsets2, types2, comm)

/* clang-format on */

#endif

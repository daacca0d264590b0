/* Collective communication. See wrappers.c for the hooks. */
#ifndef WTIME_WRAP_COLLECTIVES_INCLUDED
#define WTIME_WRAP_COLLECTIVES_INCLUDED

#include "requests.h"
#include "sizes.h"

/* A collective's *pattern* is an operation whose kind says whom this rank needs, and whose peer is
 * the root. OP_RECEIVE stands for the neighbours. */
#define PATTERN(kind, root) ((struct operation){kind, .peer = (root)})
#define NEEDS_ALL PATTERN(OP_COLLECTIVE, 0)
#define NEEDS_NOBODY PATTERN(OP_LOOSE, 0)
#define NEEDS_LOWER PATTERN(OP_SCAN, 0)
#define NEEDS_ROOT wtimep_from_root(object, root)
#define ROOT_NEEDS_ALL wtimep_to_root(object, root)
#define NEEDS_NEIGHBOURS wtimep_from_neighbours(object, comm)

struct operation wtimep_from_root(struct object *object, int root);
struct operation wtimep_to_root(const struct object *object, int root);
struct operation wtimep_from_neighbours(struct object *object, mpi_handle comm);

/* Before a blocking collective, since a job that hangs has to say for whom it waits. */
ALWAYS_INLINE void await_members(struct mpi_thread *thread, mpi_handle comm, bool needs_all)
{
    if (!thread)
        return;
    thread->collective_comm = comm;
    thread->collective_call = thread->lane.event.call;
    thread->collective_needs_all = needs_all;
}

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

/* clang-format off */

#define WITH_COMM(expression)                                                                      \
    __extension__({ struct object *const object = comm_of(thread, comm); expression; })

/* On an intercommunicator, some ranks' counts and types mean nothing. */
#define IF_INTRA(bytes) (object->is_inter ? UNKNOWN_BYTES : (bytes))
#define HOOKS_COLLECTIVE(pattern, bytes)                                                           \
    await_members(thread, comm, how_it_waits != ON_COMM),                                          \
    WITH_COMM(wtimep_end_collective(thread, object, pattern, size_class_of(IF_INTRA(bytes))))
#define HOOKS_ICOLLECTIVE(pattern)                                                                 \
    NOTHING, WITH_COMM(wtimep_end_icollective(thread, object, pattern, request))
#define HOOKS_COLLECTIVE_INIT(pattern)                                                             \
    NOTHING, WITH_COMM(wtimep_end_collective_init(thread, object, pattern, request))

/* clang-format on */

#endif

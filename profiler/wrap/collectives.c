#include "private_config.h"

#include <stdlib.h>
#include <string.h>

#include "collectives.h"

/* On an intercommunicator, the root's own group passes a negative `root`. */
struct operation wtimep_from_root(struct object *object, int root)
{
    if (root < 0 || (!object->is_inter && root == object->collectives.member))
        return NEEDS_NOBODY;
    return PATTERN(OP_FROM_ROOT, world_rank_of(object, root));
}

struct operation wtimep_to_root(const struct object *object, int root)
{
    const bool is_root = object->is_inter ? root < 0 : root == object->collectives.member;

    return is_root ? NEEDS_ALL : NEEDS_NOBODY;
}

struct operation wtimep_from_neighbours(struct object *object, mpi_handle comm)
{
    if (!object->neighbours.ranks && object->is_local)
        wtimep_learn_neighbours(object, comm);
    return PATTERN(OP_RECEIVE, ANY_PEER);
}

void wtimep_start_sends(struct lane *lane, struct partners *partners, uint32_t stream,
                        uint32_t ordinal, int64_t mark_ns)
{
    if (partners->seen_ns >= lane->passed_ns)
        return;
    for (int i = 0; i < partners->count; i++)
        if (partners->ranks[i] != NOT_IN_WORLD)
            wtimep_log_start(lane, lane_now(lane), partners->seen_ns, mark_ns,
                             (struct operation){OP_SEND, stream, ordinal, partners->ranks[i]});
    partners->seen_ns = lane->passed_ns;
}

ALWAYS_INLINE struct operation start(struct lane *lane, struct object *object,
                                     struct operation pattern)
{
    struct collectives *collectives = &object->collectives;

    if (UNLIKELY(!object->is_local))
        return (struct operation){.kind = OP_UNKNOWN};
    if (UNLIKELY(pattern.kind == OP_RECEIVE))
        wtimep_start_sends(lane, &object->neighbours, collectives->stream, collectives->ordinal + 1,
                           *group_mark(lane, collectives));

    struct operation need = lane_start_collective(lane, collectives);

    need.kind = pattern.kind;
    if (pattern.kind == OP_RECEIVE || pattern.kind == OP_FROM_ROOT)
        need.peer = pattern.peer;
    return need;
}

struct operation wtimep_start_collective(struct mpi_thread *thread, struct object *object,
                                         struct operation pattern)
{
    return start(&thread->lane, object, pattern);
}

void wtimep_end_collective(struct mpi_thread *thread, struct object *object,
                           struct operation pattern, unsigned size_class)
{
    struct lane *lane = &thread->lane;

    lane_begin(lane);

    const struct operation need = start(lane, object, pattern);

    lane_end(lane, size_class, STATE_INSIDE, &need, 1);
    if (need.kind == OP_COLLECTIVE)
        lane_synchronized(lane, &object->collectives, object->is_world);
}

void wtimep_end_icollective(struct mpi_thread *thread, struct object *object,
                            struct operation pattern, void *request)
{
    lane_begin(&thread->lane);
    end_or_defer(thread, wtimep_start_collective(thread, object, pattern), NO_TAG, request);
}

/* The request may outlive its communicator, so it gets a stream and neighbours of its own. */
void wtimep_end_collective_init(struct mpi_thread *thread, struct object *object,
                                struct operation pattern, void *request)
{
    const struct partners *neighbours = &object->neighbours;
    const size_t size = (size_t)neighbours->count * sizeof *neighbours->ranks;

    wtimep_end_collective(thread, object, NEEDS_NOBODY, NO_SIZE_CLASS);

    struct pending *pending = remember_request(request, PATTERN(OP_NONE, 0), NO_TAG);
    struct object *heir = pending ? malloc(sizeof *heir) : NULL;

    if (!heir)
        return;
    *heir = heir_of(object);
    if (pattern.kind == OP_RECEIVE && size && (heir->neighbours.ranks = malloc(size))) {
        memcpy(heir->neighbours.ranks, neighbours->ranks, size);
        heir->neighbours.count = neighbours->count;
    }
    pending->persistence = PERSISTENT_COLLECTIVE;
    pending->pattern = pattern;
    pending->object = heir;
}

/* Which world ranks the members of a communicator or a group are. Open MPI takes time in proportion
 * to the world for each rank that it translates, so only the ranks that are used are asked for. */
#include "private_config.h"

#include <stdlib.h>
#include <string.h>

#include "thread.h"

/* Two groups of one size that agree in this many members, evenly spread, count as the same. */
enum { MEMBERS_HASHED = 16 };

static mpi_slot world_group;
static int world_size;

void wtimep_groups_start(void)
{
    mpi_slot parent;

    wtimep_mpi.Comm_group(wtimep_mpi.comm_world, &world_group);
    wtimep_mpi.Comm_size(wtimep_mpi.comm_world, &world_size);
    wtimep_learn_comm(wtimep_mpi.comm_world, wtimep_mpi.comm_world, (struct collectives){0});
    wtimep_learn_comm(wtimep_mpi.comm_self, wtimep_mpi.comm_self, (struct collectives){0});
    /* After a call that has used it, another thread might have freed it already. */
    if (wtimep_mpi.Comm_get_parent(&parent) == 0 && mpi_load(&parent) != wtimep_mpi.comm_null)
        wtimep_learn_comm(mpi_load(&parent), mpi_load(&parent), (struct collectives){0});
}

void wtimep_groups_finish(void)
{
    wtimep_forget_object(NULL, OBJECT_COMM, (mpi_slot[]){mpi_store(wtimep_mpi.comm_world)});
    wtimep_forget_object(NULL, OBJECT_COMM, (mpi_slot[]){mpi_store(wtimep_mpi.comm_self)});
    wtimep_mpi.Group_free(&world_group);
}

static int translate(mpi_handle group, int member)
{
    int rank = NOT_IN_WORLD;

    wtimep_mpi.Group_translate_ranks(group, 1, &member, mpi_load(&world_group), &rank);
    return rank >= 0 && rank < world_size ? rank : NOT_IN_WORLD;
}

/* Adds one of the communicator's groups to its description, and keeps that group. */
static void describe_group(struct object *object, int (*get_group)(mpi_handle, mpi_slot *),
                           mpi_handle comm)
{
    get_group(comm, &object->group);
    wtimep_mpi.Group_size(mpi_load(&object->group), &object->size);

    const int hashed = object->size < MEMBERS_HASHED ? object->size : MEMBERS_HASHED;
    uint64_t hash = (uint64_t)object->size;

    for (int64_t i = 0; i < hashed; i++) {
        const int member = hashed > 1 ? (int)(i * (object->size - 1) / (hashed - 1)) : 0;
        const int rank = translate(mpi_load(&object->group), member);

        object->is_local &= rank != NOT_IN_WORLD;
        hash = mix(hash + (uint32_t)rank);
    }
    /* A sum is the same from both sides of an intercommunicator. */
    object->collectives.members += (uint32_t)hash;
}

static struct members others_of(const struct object *object)
{
    struct members others = {0};

    if (object->is_world)
        return others;
    if (object->is_inter || object->size - 1 > MAX_AWAITED)
        return (struct members){1, {ANY_PEER}};
    for (int member = 0; member < object->size; member++)
        if (member != object->collectives.member || object->size == 1)
            others.ranks[others.count++] = translate(mpi_load(&object->group), member);
    return others;
}

void wtimep_learn_comm(mpi_handle comm, mpi_handle like, struct collectives inherited)
{
    struct object model = {.collectives = {inherited.stream, .seen_ns = inherited.seen_ns},
                           .is_local = true};
    int is_inter = 0;

    wtimep_mpi.Comm_test_inter(like, &is_inter);
    wtimep_mpi.Comm_rank(like, &model.collectives.member);
    describe_group(&model, wtimep_mpi.Comm_group, like);
    if (is_inter) {
        wtimep_mpi.Group_free(&model.group);
        describe_group(&model, wtimep_mpi.Comm_remote_group, like);
    }
    model.is_inter = is_inter;
    model.is_world = model.is_local && !is_inter && model.size == world_size;
    model.collectives.stream += model.collectives.members;
    model.world_ranks = calloc((size_t)model.size, sizeof *model.world_ranks);

    struct listed_object *listed =
        registry_at(&wtimep_objects[OBJECT_COMM], (uint64_t)comm, sizeof *listed);

    if (listed)
        listed->others = others_of(&model);
    if (model.world_ranks)
        wtimep_put_object(OBJECT_COMM, comm, model);
}

int wtimep_learn_peer(struct object *object, int peer)
{
    const int rank = translate(mpi_load(&object->group), peer);

    atomic_store_explicit(&object->world_ranks[peer], rank + 2, memory_order_relaxed);
    return rank;
}

struct operation wtimep_message_on(struct object *object, enum operation_kind kind, int peer,
                                   int tag)
{
    const uint32_t stream = tag_stream(&object->collectives, tag);

    if (peer == wtimep_mpi.any_source)
        return (struct operation){object->is_local ? kind : OP_UNKNOWN, stream, .peer = ANY_PEER};
    if (peer < 0)
        return (struct operation){.kind = OP_NONE};

    const int rank = world_rank_of(object, peer);

    return (struct operation){rank == NOT_IN_WORLD ? OP_UNKNOWN : kind, stream, .peer = rank};
}

struct operation wtimep_received_on(struct object *object, const void *status)
{
    int source, tag;

    memcpy(&source, (const char *)status + wtimep_mpi.status.source_offset, sizeof source);
    memcpy(&tag, (const char *)status + wtimep_mpi.status.tag_offset, sizeof tag);
    return wtimep_message_on(object, OP_RECEIVE, source, tag);
}

/* Makes room for `count` ranks, and as many again as scratch space. False if memory ran out. */
static bool resize(struct partners *partners, int count)
{
    free(partners->ranks);
    partners->ranks = calloc(2 * (size_t)count + 1, sizeof *partners->ranks);
    partners->count = partners->ranks ? count : 0;
    return partners->ranks;
}

/* Both directions count, since a sender may have to wait for its receiver too. */
void wtimep_learn_neighbours(struct object *object, mpi_handle comm)
{
    struct partners *all = &object->neighbours;
    int topology = 0, in = 0, out = 0, is_weighted = 0;

    comm = mpi_argument(comm);
    wtimep_mpi.Topo_test(comm, &topology);
    if (topology == wtimep_mpi.cart) {
        wtimep_mpi.Cartdim_get(comm, &in);
        resize(all, 2 * in);
        for (int i = 0; i < all->count; i += 2)
            wtimep_mpi.Cart_shift(comm, i / 2, 1, &all->ranks[i], &all->ranks[i + 1]);
    } else if (topology == wtimep_mpi.graph) {
        wtimep_mpi.Graph_neighbors_count(comm, object->collectives.member, &in);
        if (resize(all, in))
            wtimep_mpi.Graph_neighbors(comm, object->collectives.member, in, all->ranks);
    } else if (topology == wtimep_mpi.dist_graph) {
        wtimep_mpi.Dist_graph_neighbors_count(comm, &in, &out, &is_weighted);
        if (resize(all, in + out))
            wtimep_mpi.Dist_graph_neighbors(comm, in, all->ranks, all->ranks + all->count, out,
                                            all->ranks + in, all->ranks + all->count + in);
    }
    for (int i = 0; i < all->count; i++)
        all->ranks[i] = world_rank_of(object, all->ranks[i]);
}

void wtimep_learn_partners(struct partners *partners, mpi_handle group)
{
    int size = 0;

    group = mpi_argument(group);
    wtimep_mpi.Group_size(group, &size);
    resize(partners, size);
    for (int i = 0; i < partners->count; i++)
        partners->ranks[i] = translate(group, i);
}

/* What the wrappers know of the program's communicators, windows, files and persistent
 * collectives. They find that out by local calls alone, and leave no attribute or other trace on an
 * object. */
#ifndef WTIME_WRAP_OBJECTS_INCLUDED
#define WTIME_WRAP_OBJECTS_INCLUDED

#include "mpi/sync.h"
#include "record/calls_lane.h"

struct mpi_thread;

enum object_kind { OBJECT_COMM, OBJECT_WINDOW, OBJECT_FILE };

/* A few world ranks, to which a call amounts to a message each. */
struct partners {
    int *ranks;
    int count;
    int64_t seen_ns; /* as in struct link */
};

struct object {
    struct collectives collectives;
    bool is_described; /* false for a communicator that was made, but has not been used */
    bool is_local;     /* all of its members are ranks of this job */
    bool is_inter;
    bool is_world;              /* it has as many members as the world, and no others */
    int size;                   /* of the group in which a peer's rank counts */
    mpi_slot group;             /* that group, if there are `world_ranks` */
    _Atomic int *world_ranks;   /* of those peers, plus 2; 0 until a peer is first used */
    struct partners neighbours; /* in its topology; of a window, the targets of MPI_Win_start */
    struct partners origins;    /* of MPI_Win_post */

    atomic_int holders; /* beside its owner: wildcard receives, which may outlive its handle */
    enum object_kind kind;
    mpi_handle handle;
    struct object *next;
};

/* objects.c: the table. Any thread may call these. */

/* NULL for a handle that is not in the table, or not described. */
struct object *wtimep_find_described(enum object_kind kind, mpi_handle handle);

/* Likewise, but returns the thread's spare object, whose members are unknown, in place of NULL. */
struct object *wtimep_object_of(struct mpi_thread *thread, enum object_kind kind,
                                mpi_handle handle);

/* Puts a copy of `model` in the table, which takes over its memory. It replaces an earlier object,
 * unless that is a described communicator and `is_new` is false. NULL if memory ran out. */
struct object *wtimep_put_object(enum object_kind kind, mpi_handle handle, struct object model,
                                 bool is_new);

/* The last of its owner and its holders frees the object, which may be NULL. */
void wtimep_release_object(struct object *object);

/* Whether a communicator is in the table, described or not. MPI has then given the program that
 * handle, and the program has not freed it. */
bool wtimep_is_listed(mpi_handle comm);

/* What a communicator that is not yet described has inherited from its parent, or else zeros. */
struct collectives wtimep_inheritance_of(mpi_handle comm);

/* Counts a collective on a communicator that is in the table, whether described or not. */
void wtimep_count_failure(mpi_handle comm);

/* Before the handle at `address`, which may be NULL, is freed. Leaves its collectives in the
 * thread's spare object, unless `thread` is NULL. */
void wtimep_forget_object(struct mpi_thread *thread, enum object_kind kind, const void *address);

/* An object with the same members, made by the latest collective of `parent`. All members count
 * those alike, so they give it the same stream without a message. */
static inline struct object heir_of(const struct object *parent)
{
    struct object heir = {.collectives = parent->collectives,
                          .is_described = true,
                          .is_local = parent->is_local,
                          .is_world = parent->is_world};

    heir.collectives.stream =
        (uint32_t)mix((uint64_t)heir.collectives.stream << 32 | heir.collectives.ordinal);
    heir.collectives.ordinal = 0;
    heir.neighbours.seen_ns = heir.origins.seen_ns = heir.collectives.seen_ns;
    return heir;
}

/* A file's handle is a pointer even where the others are ints. */
static inline mpi_handle handle_at(enum object_kind kind, const void *address)
{
    return kind == OBJECT_FILE ? *(const mpi_handle *)address : mpi_load(address);
}

/* groups.c: what MPI has to be asked for. The handles are those of a call that has succeeded. */

enum { NOT_IN_WORLD = -1 };

void wtimep_groups_start(void);
void wtimep_groups_finish(void);
struct object *wtimep_learn_comm(struct mpi_thread *thread, mpi_handle comm);
int wtimep_learn_peer(struct object *object, int peer);
void wtimep_learn_neighbours(struct object *object, mpi_handle comm);
void wtimep_learn_partners(struct partners *partners, mpi_handle group);

/* `peer` may be any number. */
HOT int world_rank_of(struct object *object, int peer)
{
    const int known = peer >= 0 && peer < object->size
                          ? atomic_load_explicit(&object->world_ranks[peer], memory_order_relaxed)
                          : NOT_IN_WORLD + 2;

    return UNLIKELY(!known) ? wtimep_learn_peer(object, peer) : known - 2;
}

/* The message with that peer and tag on a communicator. Any other negative peer than the wildcard
 * is MPI_PROC_NULL. */
struct operation wtimep_message_on(struct object *object, enum operation_kind kind, int peer,
                                   int tag);

/* The receive that a wildcard has turned out to be, by its status. */
struct operation wtimep_received_on(struct object *object, const void *status);

#endif

/* What the wrappers know of the program's communicators, windows, files and persistent
 * collectives. They find that out by local calls alone, and leave no attribute or other trace on an
 * object. */
#ifndef WTIME_WRAP_OBJECTS_INCLUDED
#define WTIME_WRAP_OBJECTS_INCLUDED

#include "mpi/sync.h"
#include "record/calls_lane.h"
#include "record/open_call.h"

struct mpi_thread;

enum object_kind { OBJECT_COMM, OBJECT_WINDOW, OBJECT_FILE, OBJECT_KINDS };

/* A few world ranks, to which a call amounts to a message each. */
struct partners {
    int *ranks;
    int count;
    int64_t seen_ns; /* as in struct link */
};

/* The other members of a communicator, for the report of a hang. There are none if it spans the
 * world, ANY_PEER stands for too many, and a sole member lists itself. */
struct members {
    int count, ranks[MAX_AWAITED];
};

struct object {
    struct collectives collectives;
    bool is_local; /* all of its members are ranks of this job */
    bool is_inter;
    bool is_world;              /* it has as many members as the world, and no others */
    int size;                   /* of the group in which a peer's rank counts */
    mpi_slot group;             /* that group, if there are `world_ranks` */
    _Atomic int *world_ranks;   /* of those peers, plus 2; 0 until a peer is first used */
    struct partners neighbours; /* in its topology; of a window, the targets of MPI_Win_start */
    struct partners origins;    /* of MPI_Win_post */

    atomic_int holders; /* beside its owner: wildcard receives, which may outlive its handle */
};

/* objects.c: the objects by their handles. Any thread may call these. */

struct listed_object {
    struct registered registered;
    struct object *_Atomic object;
    struct members others; /* these are never freed, so a signal handler may read them */
};
extern struct registry wtimep_objects[OBJECT_KINDS] __attribute__((visibility("hidden")));

/* It rises when an object is freed, which outdates what the threads have cached. It is never 0. */
extern _Atomic uint64_t wtimep_generation __attribute__((visibility("hidden")));

/* NULL unless MPI has given the program that handle, and the program has not freed it. */
ALWAYS_INLINE struct object *find_object(enum object_kind kind, mpi_handle handle)
{
    struct listed_object *listed = registry_at(&wtimep_objects[kind], (uint64_t)handle, 0);

    return listed ? listed->object : NULL;
}

/* Likewise, but returns the thread's spare object, whose members are unknown, in place of NULL. */
struct object *wtimep_object_of(struct mpi_thread *thread, enum object_kind kind,
                                mpi_handle handle);

/* Lists a copy of `model`, unless the handle has an object already. It takes over the memory. */
void wtimep_put_object(enum object_kind kind, mpi_handle handle, struct object model);

/* The last of its owner and its holders frees the object, which may be NULL. */
void wtimep_release_object(struct object *object);

/* Before the handle at `address`, which may be NULL, is freed. Leaves its collectives in the
 * thread's spare object, unless `thread` is NULL. */
void wtimep_forget_object(struct mpi_thread *thread, enum object_kind kind, const void *address);

/* An object with the same members, made by the latest collective of `parent`. All members count
 * those alike, so they give it the same stream without a message. */
static inline struct object heir_of(const struct object *parent)
{
    struct object heir = {.collectives = parent->collectives,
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

/* Lists a communicator that has the members of `like`, and what it has inherited from its parent.
 */
void wtimep_learn_comm(mpi_handle comm, mpi_handle like, struct collectives inherited);

int wtimep_learn_peer(struct object *object, int peer);
void wtimep_learn_neighbours(struct object *object, mpi_handle comm);
void wtimep_learn_partners(struct partners *partners, mpi_handle group);

/* For the argument of a call that has succeeded. It never returns NULL. */
ALWAYS_INLINE struct object *comm_of(struct mpi_thread *thread, mpi_handle argument)
{
    const mpi_handle comm = mpi_argument(argument);
    struct object *object = find_object(OBJECT_COMM, comm);

    if (LIKELY(object))
        return object;
    wtimep_learn_comm(comm, comm, (struct collectives){0});
    return wtimep_object_of(thread, OBJECT_COMM, comm);
}

/* `peer` may be any number. */
ALWAYS_INLINE int world_rank_of(struct object *object, int peer)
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

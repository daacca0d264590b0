/* A hash table of objects. MPI is never called under its lock, since MPI may call back into a
 * wrapper under a lock of its own. */
#include "private_config.h"

#include <pthread.h>
#include <stdlib.h>

#include "thread.h"

enum { BUCKET_BITS = 12 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct object *buckets[1 << BUCKET_BITS];

/* Under the lock: the link that leads to the object, or else the one at the end of its bucket. */
static struct object **link_to(enum object_kind kind, mpi_handle handle)
{
    struct object **link = &buckets[hash_of_handle(handle, BUCKET_BITS)];

    while (*link && ((*link)->kind != kind || (*link)->handle != handle))
        link = &(*link)->next;
    return link;
}

static void free_parts(struct object *object)
{
    if (object->world_ranks)
        wtimep_mpi.Group_free(&object->group);
    free(object->world_ranks);
    free(object->neighbours.ranks);
    free(object->origins.ranks);
}

void wtimep_release_object(struct object *object)
{
    if (object && object->holders-- == 0) {
        free_parts(object);
        free(object);
    }
}

struct object *wtimep_find_described(enum object_kind kind, mpi_handle handle)
{
    pthread_mutex_lock(&lock);

    struct object *object = *link_to(kind, handle);

    if (object && !object->is_described)
        object = NULL;
    pthread_mutex_unlock(&lock);
    return object;
}

struct object *wtimep_object_of(struct mpi_thread *thread, enum object_kind kind, mpi_handle handle)
{
    struct object *object = wtimep_find_described(kind, handle);

    if (object)
        return object;
    free_parts(&thread->spare);
    thread->spare = (struct object){.is_inter = true};
    return &thread->spare;
}

struct object *wtimep_put_object(enum object_kind kind, mpi_handle handle, struct object model,
                                 bool is_new)
{
    struct object *made = malloc(sizeof *made);

    if (!made) {
        free_parts(&model);
        return NULL;
    }
    *made = model;
    made->kind = kind;
    made->handle = handle;
    pthread_mutex_lock(&lock);

    struct object **link = link_to(kind, handle), *old = *link;
    const bool replaces = !old || is_new || !old->is_described;

    if (replaces) {
        made->next = old ? old->next : NULL;
        *link = made;
    }
    pthread_mutex_unlock(&lock);
    if (is_new && old)
        wtimep_generations[COMM_CACHE]++;
    wtimep_release_object(replaces ? old : made);
    return replaces ? made : old;
}

bool wtimep_is_listed(mpi_handle comm)
{
    pthread_mutex_lock(&lock);

    const bool is_listed = *link_to(OBJECT_COMM, comm);

    pthread_mutex_unlock(&lock);
    return is_listed;
}

struct collectives wtimep_inheritance_of(mpi_handle comm)
{
    pthread_mutex_lock(&lock);

    const struct object *object = *link_to(OBJECT_COMM, comm);
    const struct collectives inherited =
        object && !object->is_described ? object->collectives : (struct collectives){0};

    pthread_mutex_unlock(&lock);
    return inherited;
}

void wtimep_count_failure(mpi_handle comm)
{
    pthread_mutex_lock(&lock);

    struct object *object = *link_to(OBJECT_COMM, comm);

    if (object)
        object->collectives.ordinal++;
    pthread_mutex_unlock(&lock);
}

void wtimep_forget_object(struct mpi_thread *thread, enum object_kind kind, const void *address)
{
    if (!address || !(wrapping() & WRAP_TOOL))
        return;

    const mpi_handle handle = handle_at(kind, address);

    if (kind == OBJECT_COMM)
        wtimep_generations[COMM_CACHE]++;
    pthread_mutex_lock(&lock);

    struct object **link = link_to(kind, handle), *object = *link;

    if (object)
        *link = object->next;
    pthread_mutex_unlock(&lock);
    if (thread) {
        thread->spare.is_local = object && object->is_local;
        thread->spare.collectives = object ? object->collectives : (struct collectives){0};
    }
    wtimep_release_object(object);
}

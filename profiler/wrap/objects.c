#include "private_config.h"

#include <stdlib.h>

#include "thread.h"

struct registry wtimep_objects[OBJECT_KINDS];
_Atomic uint64_t wtimep_generation = 1;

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

struct object *wtimep_object_of(struct mpi_thread *thread, enum object_kind kind, mpi_handle handle)
{
    struct object *object = find_object(kind, handle);

    if (object)
        return object;
    free_parts(&thread->spare);
    thread->spare = (struct object){.is_inter = true};
    return &thread->spare;
}

void wtimep_put_object(enum object_kind kind, mpi_handle handle, struct object model)
{
    struct listed_object *listed =
        registry_at(&wtimep_objects[kind], (uint64_t)handle, sizeof *listed);
    struct object *object = listed ? malloc(sizeof *object) : NULL, *none = NULL;

    if (!object) {
        free_parts(&model);
        return;
    }
    *object = model;
    if (!atomic_compare_exchange_strong(&listed->object, &none, object))
        wtimep_release_object(object);
}

void wtimep_forget_object(struct mpi_thread *thread, enum object_kind kind, const void *address)
{
    if (!address || !(wrapping() & WRAP_TOOL))
        return;

    struct listed_object *listed =
        registry_at(&wtimep_objects[kind], (uint64_t)handle_at(kind, address), 0);
    struct object *object = listed ? atomic_exchange(&listed->object, NULL) : NULL;

    if (object)
        wtimep_generation++;
    if (thread) {
        thread->spare.is_local = object && object->is_local;
        thread->spare.collectives = object ? object->collectives : (struct collectives){0};
    }
    wtimep_release_object(object);
}

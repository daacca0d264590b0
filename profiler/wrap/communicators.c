#include "private_config.h"

#include "communicators.h"

/* MPI_Comm_idup may not be done with the copy, so MPI is asked about the original. */
void wtimep_end_making(struct mpi_thread *thread, mpi_handle comm, enum object_kind kind,
                       void *made, void *request)
{
    struct object *parent = comm_of(thread, comm);
    const mpi_handle handle = handle_at(kind, made);

    if (request)
        wtimep_end_icollective(thread, parent, NEEDS_ALL, request);
    else
        wtimep_end_collective(thread, parent, NEEDS_ALL, NO_SIZE_CLASS);
    wtimep_forget_object(NULL, kind, made);
    if (kind != OBJECT_COMM)
        wtimep_put_object(kind, handle, heir_of(parent));
    else if (handle != wtimep_mpi.comm_null)
        wtimep_learn_comm(handle, request ? mpi_argument(comm) : handle,
                          heir_of(parent).collectives);
}

/* Such communicators have no parent, so those with the same members take turns in one stream. */
void wtimep_end_founding(struct mpi_thread *thread, void *made)
{
    if (mpi_load(made) == wtimep_mpi.comm_null) {
        wtimep_end_alone(thread, STATE_INSIDE);
        return;
    }
    wtimep_forget_object(NULL, OBJECT_COMM, made);

    struct object *object = comm_of(thread, mpi_load(made));
    int64_t *seen_ns = &thread->lane.groups[object->collectives.members % GROUP_SLOTS].seen_ns;

    object->collectives.seen_ns = *seen_ns;
    wtimep_end_collective(thread, object, NEEDS_ALL, NO_SIZE_CLASS);
    *seen_ns = object->collectives.seen_ns;
}

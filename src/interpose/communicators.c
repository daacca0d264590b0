/* A record hangs on its communicator as an attribute, with a small cache in front. MPI deletes the
 * attribute before it reuses the handle, so a record cannot pass to another communicator, even if
 * the MPI library frees one in a way that we do not see. */
#include "private_config.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "communicators.h"
#include "loader.h"

struct communicator *_Atomic wtimep_communicator_cache[COMMUNICATOR_CACHE_SIZE];

/* Open MPI 4 crashes if a communicator is freed under a non-blocking collective, and ranks may
 * free theirs in different orders. So MPI_Comm_free waits this long for our last reduction, and
 * otherwise returns, and leaves the freeing to the end of that reduction. */
enum { FREE_PATIENCE_NS = 1000000 };

static int key;
static communicator_hook *before_free;
static atomic_bool has_merged; /* so some intracommunicator may reach beyond this job */

/* While a communicator is being freed, the program's delete callbacks may still use it. */
static _Thread_local mpi_handle being_freed;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct communicator *all, *unused; /* under the lock */

static int do_not_copy(mpi_handle comm, int keyval, void *context, void *value, void *copy,
                       int *is_copied)
{
    (void)comm, (void)keyval, (void)context, (void)value, (void)copy;
    *is_copied = 0;
    return 0;
}

static int retire(mpi_handle comm, int keyval, void *value, void *context)
{
    struct communicator *record = value;

    (void)comm, (void)keyval, (void)context;
    free(record->batch);
    record->batch = NULL;
    atomic_store(&record->comm, 0);
    pthread_mutex_lock(&lock);
    record->next_unused = unused;
    unused = record;
    pthread_mutex_unlock(&lock);
    return 0;
}

void wtimep_communicators_start(communicator_hook *on_free)
{
    wtimep_mpi.Comm_create_keyval(do_not_copy, retire, &key, NULL);
    before_free = on_free;
}

static int group_size(mpi_slot *group)
{
    int size = 0;

    wtimep_mpi.Group_size(mpi_load(group), &size);
    return size;
}

/* Ranks of another job may not be measuring, and would never join our reductions. */
static bool has_ranks_of_another_job(mpi_handle comm)
{
    mpi_slot group, world, both;

    /* Comparing groups can take quadratic time, so it is done only where it may be needed. */
    if (!atomic_load(&has_merged))
        return false;
    wtimep_mpi.Comm_group(comm, &group);
    wtimep_mpi.Comm_group(wtimep_mpi.comm_world, &world);
    wtimep_mpi.Group_union(mpi_load(&world), mpi_load(&group), &both);

    const bool is_larger = group_size(&both) > group_size(&world);

    wtimep_mpi.Group_free(&both);
    wtimep_mpi.Group_free(&world);
    wtimep_mpi.Group_free(&group);
    return is_larger;
}

static struct communicator *take_record(void)
{
    pthread_mutex_lock(&lock);

    struct communicator *record = unused;

    if (record) {
        unused = record->next_unused;
    } else if ((record = calloc(1, sizeof *record))) {
        record->next = all;
        all = record;
    }
    pthread_mutex_unlock(&lock);
    return record ? record : wtimep_out_of_memory();
}

static struct communicator *attach_record(mpi_handle comm)
{
    struct communicator *record = take_record();
    int is_inter = 0;

    wtimep_mpi.Comm_test_inter(comm, &is_inter);
    wtimep_mpi.Comm_rank(comm, &record->rank);
    wtimep_mpi.Comm_size(comm, &record->size);
    record->is_in_world = !is_inter && !has_ranks_of_another_job(comm);
    record->batch_size = 0;
    record->starts = (struct start_history){0};
    atomic_store(&record->holds, 1);
    atomic_store(&record->comm, comm);
    wtimep_mpi.Comm_set_attr(comm, key, record);
    return record;
}

static struct communicator *attached_record(mpi_handle comm)
{
    struct communicator *record = NULL;
    int found = 0;

    return wtimep_mpi.Comm_get_attr(comm, key, &record, &found) == 0 && found ? record : NULL;
}

struct communicator *wtimep_communicator_find(mpi_handle comm)
{
    if (comm == being_freed)
        return NULL;

    struct communicator *record = attached_record(comm);

    record = record ? record : attach_record(comm);
    atomic_store(&wtimep_communicator_cache[cache_index(comm)], record);
    return record;
}

void wtimep_communicators_finish(void)
{
    for (struct communicator *record = all; record; record = record->next)
        if (atomic_load(&record->comm))
            before_free(record, 0);
    before_free = NULL;
}

static int free_now(int (*next)(mpi_slot *), mpi_slot *slot)
{
    const mpi_handle outer = being_freed;

    being_freed = mpi_load(slot);

    const int error = next(slot);

    being_freed = outer;
    return error;
}

int wtimep_communicator_release(struct communicator *record)
{
    if (atomic_fetch_sub(&record->holds, 1) > 1)
        return 0;

    int (*const next)(mpi_slot *) = record->free;
    mpi_slot slot = mpi_store(atomic_load(&record->comm));

    wtimep_mpi.Comm_delete_attr(mpi_load(&slot), key);
    return free_now(next, &slot);
}

/* A slot that the program passed may be only as large as an int. */
static void set_to_null(void *slot)
{
    const mpi_slot null = mpi_store(wtimep_mpi.comm_null);

    memcpy(slot, &null, wtimep_mpi.handles_are_ints ? sizeof null.narrow : sizeof null.wide);
}

/* MPI is left to refuse a communicator that cannot be freed. */
static int free_with(int (*next)(mpi_slot *), mpi_slot *slot, int64_t patience_ns)
{
    const mpi_handle comm = slot && before_free ? mpi_load(slot) : 0;

    if (!comm || comm == wtimep_mpi.comm_null || comm == wtimep_mpi.comm_world ||
        comm == wtimep_mpi.comm_self)
        return next(slot);

    struct communicator *record = attached_record(comm);

    if (!record)
        return free_now(next, slot);
    record->free = next;
    before_free(record, patience_ns);
    set_to_null(slot);
    return wtimep_communicator_release(record);
}

#define WRAP(prefix)                                                                               \
    WTIME_API int prefix##_Comm_free(mpi_slot *comm)                                               \
    {                                                                                              \
        return free_with(NEXT(prefix##_Comm_free), comm, FREE_PATIENCE_NS);                        \
    }                                                                                              \
    WTIME_API int prefix##_Comm_disconnect(mpi_slot *comm)                                         \
    {                                                                                              \
        return free_with(NEXT(prefix##_Comm_disconnect), comm, INT64_MAX);                         \
    }                                                                                              \
    WTIME_API int prefix##_Intercomm_merge(mpi_handle comm, int is_high, mpi_slot *merged)         \
    {                                                                                              \
        atomic_store(&has_merged, true);                                                           \
        return NEXT(prefix##_Intercomm_merge)(comm, is_high, merged);                              \
    }

WRAP(MPI)
WRAP(PMPI)

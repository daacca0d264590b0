/* A record hangs on its communicator as an attribute, with a small cache in front. MPI deletes the
 * attribute before it reuses the handle, so a record cannot pass to another communicator, even if
 * the MPI library frees one in a way that we do not see. */
#include "private_config.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "communicators.h"
#include "preload/loader.h"

struct communicator *_Atomic wtimep_communicator_cache[COMMUNICATOR_CACHE_SIZE];

/* Open MPI 4 crashes if a communicator is freed under a non-blocking collective, and ranks may
 * free theirs in different orders. So MPI_Comm_free waits this long for our last reduction, and
 * otherwise returns, and leaves the freeing to the end of that reduction. The program could see
 * that through its attributes' delete callbacks, which may even be collective. So a communicator
 * that has attributes is marked, and waits for as long as it takes, as the standard allows. */
enum { FREE_PATIENCE_NS = 1000000 };

static int key, mark_key;
static communicator_hook *before_free;
static atomic_bool may_have_strangers; /* an intracommunicator may reach beyond this job */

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

static int copy_mark(mpi_handle comm, int keyval, void *context, void *value, void *copy,
                     int *is_copied)
{
    (void)comm, (void)keyval, (void)context;
    *(void **)copy = value;
    *is_copied = 1;
    return 0;
}

static int drop_mark(mpi_handle comm, int keyval, void *value, void *context)
{
    (void)comm, (void)keyval, (void)value, (void)context;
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
    wtimep_mpi.Comm_create_keyval(copy_mark, drop_mark, &mark_key, NULL);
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
    if (!atomic_load(&may_have_strangers))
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
    record->had_idup = false;
    record->batch_size = 0;
    record->starts = (struct start_history){0};
    atomic_store(&record->holds, 1);
    atomic_store(&record->comm, comm);
    wtimep_mpi.Comm_set_attr(comm, key, record);
    return record;
}

static void *attribute(mpi_handle comm, int keyval)
{
    void *value = NULL;
    int found = 0;

    return wtimep_mpi.Comm_get_attr(comm, keyval, &value, &found) == 0 && found ? value : NULL;
}

struct communicator *wtimep_communicator_find(mpi_handle comm)
{
    if (comm == being_freed)
        return NULL;

    struct communicator *record = attribute(comm, key);

    record = record ? record : attach_record(comm);
    atomic_store(&wtimep_communicator_cache[cache_index(comm)], record);
    return record;
}

void wtimep_communicators_finish(void (*drain)(void))
{
    for (struct communicator *record = all; record; record = record->next)
        if (atomic_load(&record->comm))
            before_free(record, 0);
    drain();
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

int wtimep_communicator_free(struct communicator *record)
{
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

    struct communicator *record = attribute(comm, key);

    if (!record)
        return free_now(next, slot);
    record->free = next;
    before_free(record, attribute(comm, mark_key) ? INT64_MAX : patience_ns);
    set_to_null(slot);
    return communicator_release(record) ? wtimep_communicator_free(record) : 0;
}

static int after_set_attribute(int error, mpi_handle argument)
{
    const mpi_handle comm = mpi_argument(argument);

    if (!error && before_free && comm != being_freed && comm != wtimep_mpi.comm_self &&
        !attribute(comm, mark_key))
        wtimep_mpi.Comm_set_attr(comm, mark_key, &mark_key);
    return error;
}

static int after_idup(int error, mpi_handle comm)
{
    struct communicator *record = !error && before_free ? communicator_of(comm) : NULL;

    if (record)
        record->had_idup = true;
    return error;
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
    WTIME_API int prefix##_Comm_set_attr(mpi_handle comm, int keyval, void *value)                 \
    {                                                                                              \
        return after_set_attribute(NEXT(prefix##_Comm_set_attr)(comm, keyval, value), comm);       \
    }                                                                                              \
    WTIME_API int prefix##_Attr_put(mpi_handle comm, int keyval, void *value)                      \
    {                                                                                              \
        return after_set_attribute(NEXT(prefix##_Attr_put)(comm, keyval, value), comm);            \
    }                                                                                              \
    WTIME_API int prefix##_Comm_idup(mpi_handle comm, void *copy, void *request)                   \
    {                                                                                              \
        return after_idup(NEXT(prefix##_Comm_idup)(comm, copy, request), comm);                    \
    }                                                                                              \
    WTIME_API int prefix##_Comm_remote_group(mpi_handle comm, void *group)                         \
    {                                                                                              \
        atomic_store(&may_have_strangers, true);                                                   \
        return NEXT(prefix##_Comm_remote_group)(comm, group);                                      \
    }                                                                                              \
    WTIME_API int prefix##_Intercomm_merge(mpi_handle comm, int is_high, mpi_slot *merged)         \
    {                                                                                              \
        atomic_store(&may_have_strangers, true);                                                   \
        return NEXT(prefix##_Intercomm_merge)(comm, is_high, merged);                              \
    }

WRAP(MPI)
WRAP(PMPI)

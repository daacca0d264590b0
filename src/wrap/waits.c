/* With one clock, waiting is arithmetic, and needs no barrier:
 *
 *     wait = clamp(last arrival, own entry, own exit) - own entry
 *
 * Each rank keeps its arrivals at a communicator's collectives in a *batch*. All ranks fill a batch
 * at the same call, and one MPI_MAX over it then finds each call's last arrival. That reduction is
 * non-blocking, since ranks may use and free their communicators in different orders. */
#include "private_config.h"

#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <time.h>

#include "preload/loader.h"
#include "preload/world.h"
#include "waits.h"

enum {
    /* Batches start small, since a program may have thousands of communicators. */
    FIRST_BATCH_CALLS = 15,
    MAX_BATCH_CALLS = 2047,
    OFFSET_LASTS_NS = 20000, /* in which two clocks drift apart by a few nanoseconds at most */
    LONG_CALL_NS = 1000000,  /* in which they may drift apart by a hundred */
    TIME_BITS = 54           /* 208 days in nanoseconds */
};

struct call {
    int64_t entry_ns; /* global, since the epoch */
    int64_t length_ns;
    uint8_t collective, size_class;
};

struct batch {
    struct batch *next; /* in the list of pending ones */
    struct communicator *record;
    mpi_slot request;
    int count;
    int64_t bound_ns;                   /* of this rank's clock */
    int64_t offset_ns, offset_until_ns; /* from local time to time since the epoch */
    struct call *calls;
    /* The reduction's buffer: the worst bound of any rank's clock, and then each call's arrival. */
    int64_t words[];
};

#define QUOTE_BOTH_FORMS(name, ...) "MPI_" #name, "MPI_" #name "_c",
const char *const wtimep_collective_names[COLLECTIVES] = {"MPI_Barrier",
                                                          EACH_LARGE_COLLECTIVE(QUOTE_BOTH_FORMS)};

/* An arrival is one number, so that the maximum names its rank: the time, and below it the world
 * rank. In a job of over 512 ranks, the time gives up its lowest bits to make room. */
static int world_rank, world_size, rank_bits, dropped_bits;
static int64_t epoch_ns;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* These are under the lock. */
static struct batch *pending;
static struct sum {
    int64_t count, total_ns, wait_ns;
} sums[COLLECTIVES][SIZE_CLASSES];
static int64_t *blame_ns[COLLECTIVES]; /* by world rank; NULL until a rank is blamed */

void wtimep_waits_start(const struct wtime_mpi_clock *clock)
{
    const int64_t margin_ns = 1000000000; /* so that no arrival is before the epoch */

    world_rank = clock->rank;
    world_size = clock->size;
    while ((world_size - 1) >> rank_bits)
        rank_bits++;
    dropped_bits = rank_bits + TIME_BITS > 63 ? rank_bits + TIME_BITS - 63 : 0;
    epoch_ns = wtimep_world_map_fresh(wtime_now().ns) - margin_ns;
    wtimep_mpi_reduce(clock, clock->all, wtimep_mpi.min, &epoch_ns, 1);
}

static void blame(enum collective collective, int rank, int64_t wait_ns)
{
    if (!blame_ns[collective])
        blame_ns[collective] = calloc((size_t)world_size, sizeof(int64_t));
    if (blame_ns[collective])
        blame_ns[collective][rank] += wait_ns;
}

/* A rank is not blamed for a wait that the two clocks' errors could explain, nor
 * by one that left before it came, as the ranks of a broadcast may. */
static void settle(const struct batch *batch)
{
    const int64_t error_ns = batch->bound_ns + batch->words[0] + (INT64_C(1) << dropped_bits);

    pthread_mutex_lock(&lock);
    for (int i = 0; i < batch->count; i++) {
        const struct call *call = &batch->calls[i];
        const int64_t last = batch->words[1 + i];
        const int64_t late_ns = (last >> rank_bits << dropped_bits) - call->entry_ns;
        const int64_t until_exit_ns = late_ns < call->length_ns ? late_ns : call->length_ns;
        const int64_t wait_ns = until_exit_ns > 0 ? until_exit_ns : 0;
        struct sum *sum = &sums[call->collective][call->size_class];

        sum->count++;
        sum->total_ns += call->length_ns;
        sum->wait_ns += wait_ns;
        if (wait_ns > error_ns && late_ns <= call->length_ns + error_ns)
            blame(call->collective, (int)(last & ((INT64_C(1) << rank_bits) - 1)), wait_ns);
    }
    pthread_mutex_unlock(&lock);
}

static void add_pending(struct batch *batch)
{
    pthread_mutex_lock(&lock);
    batch->next = pending;
    pending = batch;
    pthread_mutex_unlock(&lock);
}

/* Concludes the pending batches that are done. No lock is held inside MPI, which may run the
 * program's callbacks. Those may free other communicators, and so wait for other batches; that is
 * why nothing is freed while this holds batches back. */
static void collect(void)
{
    struct batch *last_holders = NULL;

    pthread_mutex_lock(&lock);

    struct batch *list = pending;

    pending = NULL;
    pthread_mutex_unlock(&lock);
    for (struct batch *batch; (batch = list);) {
        int done = 0;
        const int error = wtimep_mpi.Test(&batch->request, &done, wtimep_mpi.status_ignore);

        list = batch->next;
        if (!done && !error) {
            add_pending(batch);
            continue;
        }
        if (!error)
            settle(batch);
        if (communicator_release(batch->record)) {
            batch->next = last_holders;
            last_holders = batch;
        } else {
            free(batch);
        }
    }
    for (struct batch *batch; (batch = last_holders); free(batch)) {
        last_holders = batch->next;
        wtimep_communicator_free(batch->record);
    }
}

/* Only right after one of the program's blocking collectives may the reduction block. */
static void reduce(struct communicator *record, bool blocks)
{
    struct batch *batch = record->batch;
    const mpi_handle comm = atomic_load(&record->comm);
    const int words = 1 + batch->count;

    record->batch = NULL;
    batch->record = record;
    batch->words[0] = batch->bound_ns = wtimep_world_worst_bound_ns();
    if (blocks) {
        if (!wtimep_mpi.Allreduce(wtimep_mpi.in_place, batch->words, words, wtimep_mpi.int64,
                                  wtimep_mpi.max, comm))
            settle(batch);
    } else if (!wtimep_mpi.Iallreduce(wtimep_mpi.in_place, batch->words, words, wtimep_mpi.int64,
                                      wtimep_mpi.max, comm, &batch->request)) {
        atomic_fetch_add(&record->holds, 1);
        add_pending(batch);
        return;
    }
    free(batch);
}

void wtimep_waits_flush(struct communicator *record, int64_t patience_ns)
{
    const wtime_instant began = wtime_now();

    if (record->batch)
        reduce(record, false);
    for (collect();
         atomic_load(&record->holds) > 1 && wtime_diff(began, wtime_now()).ns < patience_ns;
         collect())
        sched_yield();
}

__attribute__((noinline)) static struct batch *start_batch(struct communicator *record)
{
    const int doubled = record->batch_size ? 2 * record->batch_size + 1 : FIRST_BATCH_CALLS;
    const size_t calls = (size_t)(doubled < MAX_BATCH_CALLS ? doubled : MAX_BATCH_CALLS);
    struct batch *batch =
        malloc(sizeof *batch + (1 + calls) * sizeof(int64_t) + calls * sizeof(struct call));

    if (!batch)
        wtimep_out_of_memory();
    *batch = (struct batch){.calls = (struct call *)&batch->words[1 + calls]};
    record->batch_size = (int)calls;
    return record->batch = batch;
}

/* The offset is taken at the call's exit, since the global clock maps only fresh stamps. */
static inline int64_t since_epoch(struct batch *batch, int64_t entry_ns, int64_t exit_ns)
{
    if (exit_ns - entry_ns > LONG_CALL_NS)
        return wtimep_world_map(entry_ns, &(int64_t){0}) - epoch_ns;
    if (exit_ns >= batch->offset_until_ns) {
        batch->offset_ns = wtimep_world_map_fresh(exit_ns) - epoch_ns - exit_ns;
        batch->offset_until_ns = exit_ns + OFFSET_LASTS_NS;
    }
    return entry_ns + batch->offset_ns;
}

void wtimep_waits_note(struct communicator *record, enum collective collective, int64_t bytes,
                       int64_t entry_ns, int64_t exit_ns)
{
    struct batch *batch = record->batch ? record->batch : start_batch(record);
    const int64_t global_ns = since_epoch(batch, entry_ns, exit_ns);

    batch->calls[batch->count] = (struct call){global_ns, exit_ns - entry_ns, (uint8_t)collective,
                                               (uint8_t)size_class_of(bytes)};
    batch->words[++batch->count] =
        (int64_t)((uint64_t)global_ns >> dropped_bits << rank_bits) | world_rank;

    const int count = batch->count;

    if (count == record->batch_size)
        reduce(record, record->had_idup);
    /* A partial report has only what was collected, so look again, less and less often. */
    if (count == record->batch_size ||
        ((count & (count - 1)) == 0 && atomic_load(&record->holds) > 1))
        collect();
}

/* No other thread is in MPI by now. */
void wtimep_waits_finish(void)
{
    for (collect(); pending; collect())
        sched_yield();
}

static void tabulate_collective(struct call_table *table, enum collective collective)
{
    for (int size_class = 0; size_class < SIZE_CLASSES; size_class++) {
        const struct sum *sum = &sums[collective][size_class];

        if (sum->count)
            wtimep_calls_add(table, wtimep_collective_names[collective],
                             (struct call_row){.kind = ROW_SIZE,
                                               .number = size_class,
                                               .count = sum->count,
                                               .total_ns = sum->total_ns,
                                               .wait_ns = sum->wait_ns});
    }
    for (int rank = 0; blame_ns[collective] && rank < world_size; rank++)
        if (blame_ns[collective][rank])
            wtimep_calls_add(table, wtimep_collective_names[collective],
                             (struct call_row){.kind = ROW_BLAME,
                                               .number = rank,
                                               .wait_ns = blame_ns[collective][rank]});
}

/* A signal may have stopped the thread that holds the lock, so this does not wait for long. The
 * report, which is then a partial one, goes without the waiting. */
void wtimep_waits_tabulate(struct call_table *table)
{
    enum { TRIES = 100 };
    const struct timespec millisecond = {0, 1000000};

    for (int tries = 1; pthread_mutex_trylock(&lock) != 0; tries++) {
        if (tries == TRIES)
            return;
        nanosleep(&millisecond, NULL);
    }
    for (enum collective collective = 0; collective < COLLECTIVES; collective++)
        tabulate_collective(table, collective);
    pthread_mutex_unlock(&lock);
}

#include "private_config.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "job.h"
#include "record/take.h"
#include "sync/history.h"

enum { CALL_NS = 200 };

/* Local time is this far ahead of job time. */
static const int64_t EPOCH_NS = INT64_C(1) << 40;

static const char *const NAMES[SIM_CALLS] = {
    "MPI_Irecv",     "MPI_Isend", "MPI_Waitall", "MPI_Testall",    "MPI_Send",    "MPI_Recv",
    "MPI_Allreduce", "MPI_Bcast", "MPI_Scan",    "MPI_File_write", "MPI_Finalize"};

static void *checked(void *memory)
{
    if (!memory)
        abort();
    return memory;
}

static int64_t to_job_time(int64_t local_ns)
{
    return local_ns - EPOCH_NS;
}

/* Each function has one site, which a rank lists when a sample first needs it. */
static uint16_t find_site(const struct lane *lane)
{
    struct sim_rank *rank =
        (struct sim_rank *)((char *)lane->recorder - offsetof(struct sim_rank, recorder));
    uint16_t *site = &rank->sites[lane->event.call];

    if (!*site)
        *site = ++rank->site_count;
    return *site;
}

static int64_t no_periodic_work(int64_t local_ns)
{
    (void)local_ns;
    return INT64_MAX;
}

static void free_samples(const struct lane *lane)
{
    free(lane->samples);
    free(lane->needs);
    free(lane->starts);
}

void sim_use_lane(struct sim_rank *thread, struct lane *lane)
{
    if (thread->used)
        free_samples(thread->used);
    thread->used = lane;
    if (!wtimep_lane_start(lane, &thread->main->recorder))
        abort();
}

struct sim sim_start(int size)
{
    struct sim sim = {size, .ranks = checked(calloc((size_t)size, sizeof(struct sim_rank *))),
                      .transfer_ns = 2 * (int64_t)US, .poll_ns = 20 * (int64_t)US,
                      .poll_gap_ns = 1500};

    for (int i = 0; i < size; i++) {
        struct sim_rank *rank = sim.ranks[i] = checked(calloc(1, sizeof *rank));

        rank->main = rank;
        rank->number = i;
        rank->recorder = (struct recorder){.ranks = size,
                                           .functions = NAMES,
                                           .to_job_time = to_job_time,
                                           .find_site = find_site,
                                           .do_periodic_work = no_periodic_work};
        rank->world = (struct collectives){.stream = 1234, .members = 1, .member = i};
        rank->run = (struct record_run){.epoch_ns = EPOCH_NS, .began_ns = EPOCH_NS};
        rank->run.cpus[i % MAX_CPUS / 64] = UINT64_C(1) << i % 64;
        sim_use_lane(rank, &rank->lane);
    }
    return sim;
}

int sim_add_thread(struct sim *sim, int rank)
{
    const int index = sim->size + sim->threads++;
    struct sim_rank *main = sim->ranks[rank]->main, *thread = checked(calloc(1, sizeof *thread));

    sim->ranks = checked(realloc(sim->ranks, (size_t)(index + 1) * sizeof(struct sim_rank *)));
    sim->ranks[index] = thread;
    thread->main = main;
    thread->number = main->number;
    thread->now_ns = main->now_ns;
    thread->next_thread = main->next_thread;
    main->next_thread = thread;
    main->run.is_threaded = main->recorder.is_threaded = true;
    sim_use_lane(thread, &thread->lane);
    return index;
}

struct lane *sim_stamp(struct sim_rank *rank, enum sim_call call, int64_t exit_ns)
{
    rank->used->event = (struct event){.call = (uint16_t)call,
                                       .caller = NAMES[call],
                                       .entry_ns = EPOCH_NS + rank->main->skew_ns + rank->now_ns,
                                       .exit_ns = EPOCH_NS + rank->main->skew_ns + exit_ns};
    rank->now_ns = exit_ns;
    return rank->used;
}

/* Returns the exit of a call whose last needed start is at `ready_ns`. */
static int64_t wait_until(struct sim *sim, const struct sim_rank *rank, int64_t ready_ns)
{
    if (ready_ns < rank->now_ns)
        ready_ns = rank->now_ns;
    sim->wait_ns += ready_ns - rank->now_ns;
    return ready_ns + sim->transfer_ns;
}

void sim_alone(struct sim *sim, int rank, enum sim_call call, enum sample_state state, int64_t ns)
{
    struct lane *lane = sim_stamp(sim->ranks[rank], call, sim->ranks[rank]->now_ns + ns);

    lane_begin(lane);
    lane_end(lane, NO_SIZE_CLASS, state, NULL, 0);
}

static struct operation start(struct sim_rank *rank, enum sim_call call, int peer, int64_t exit_ns)
{
    struct lane *lane = sim_stamp(rank, call, exit_ns);
    const bool sends = call == SIM_ISEND || call == SIM_SEND;

    lane_begin(lane);

    struct route route = wtimep_lane_route(
        lane, (struct operation){sends ? OP_SEND : OP_RECEIVE, tag_stream(&rank->main->world, 0),
                                 .peer = peer});
    const struct operation need = lane_start_message(lane, &route, 8);

    lane_end(lane, NO_SIZE_CLASS, STATE_INSIDE, &need, call == SIM_SEND || call == SIM_RECV);
    return need;
}

static int neighbour(const struct sim *sim, int rank, const int *offsets, int side)
{
    return (rank + (side % 2 ? sim->size - offsets[side / 2] : offsets[side / 2])) % sim->size;
}

static void complete(const struct sim *sim, struct sim_rank *rank, int64_t exit_ns, int sides)
{
    const size_t count = sides < MAX_NEEDS ? (size_t)sides : MAX_NEEDS;

    if (!sim->polls) {
        lane_begin(sim_stamp(rank, SIM_WAITALL, exit_ns));
        lane_end(&rank->lane, NO_SIZE_CLASS, STATE_INSIDE, rank->needs, count);
    }
    while (rank->now_ns < exit_ns) {
        const bool fails = rank->now_ns + sim->poll_ns + sim->poll_gap_ns < exit_ns;
        struct lane *lane =
            sim_stamp(rank, SIM_TESTALL, fails ? rank->now_ns + sim->poll_ns : exit_ns);

        lane_end(lane, NO_SIZE_CLASS, lane_begin_poll(lane, fails), rank->needs, count);
        rank->now_ns += fails ? sim->poll_gap_ns : 0;
    }
}

void sim_halo(struct sim *sim, const int *offsets, int count)
{
    int64_t *sent_ns = checked(calloc((size_t)sim->size, sizeof *sent_ns));

    for (int i = 0; i < sim->size; i++) {
        struct sim_rank *rank = sim->ranks[i];

        for (int side = 0; side < 2 * count; side++)
            rank->needs[side] =
                start(rank, SIM_IRECV, neighbour(sim, i, offsets, side), rank->now_ns + CALL_NS);
        for (int side = 0; side < 2 * count; side++) {
            sent_ns[i] = rank->now_ns;
            start(rank, SIM_ISEND, neighbour(sim, i, offsets, side), rank->now_ns + CALL_NS);
        }
    }
    for (int i = 0; i < sim->size; i++) {
        int64_t ready_ns = 0;

        for (int side = 0; side < 2 * count; side++)
            if (sent_ns[neighbour(sim, i, offsets, side)] > ready_ns)
                ready_ns = sent_ns[neighbour(sim, i, offsets, side)];
        complete(sim, sim->ranks[i], wait_until(sim, sim->ranks[i], ready_ns), 2 * count);
    }
    free(sent_ns);
}

void sim_message(struct sim *sim, int from, int to)
{
    const int64_t sent_ns = sim->ranks[from]->now_ns;

    start(sim->ranks[from], SIM_SEND, sim->ranks[to]->number, sent_ns + CALL_NS);
    start(sim->ranks[to], SIM_RECV, sim->ranks[from]->number,
          wait_until(sim, sim->ranks[to], sent_ns));
}

void sim_collective(struct sim *sim, enum sim_call call, int root)
{
    int64_t ready_ns = call == SIM_BCAST ? sim->ranks[root]->now_ns : 0;

    for (int i = 0; i < sim->size && call != SIM_BCAST && call != SIM_SCAN; i++)
        ready_ns = sim->ranks[i]->now_ns > ready_ns ? sim->ranks[i]->now_ns : ready_ns;
    for (int i = 0; i < sim->size; i++) {
        struct sim_rank *rank = sim->ranks[i];

        if (call == SIM_SCAN && rank->now_ns > ready_ns)
            ready_ns = rank->now_ns;

        struct lane *lane = sim_stamp(rank, call, wait_until(sim, rank, ready_ns));

        lane_begin(lane);

        struct operation need = lane_start_collective(lane, &rank->main->world);

        if (call == SIM_SCAN)
            need.kind = OP_SCAN;
        if (call == SIM_BCAST)
            need = (struct operation){i == root ? OP_LOOSE : OP_FROM_ROOT, need.stream,
                                      need.ordinal, root};
        lane_end(lane, call == SIM_FINALIZE ? NO_SIZE_CLASS : size_class_of(8), STATE_INSIDE, &need,
                 1);
        if (need.kind == OP_COLLECTIVE)
            lane_synchronized(lane, &rank->main->world, true);
    }
}

struct memory_sink {
    struct record_sink sink;
    struct record *record;
};

static void put(struct record_sink *sink, enum block_kind kind, const void *bytes, size_t size)
{
    memcpy(checked(wtimep_record_add_block(((struct memory_sink *)sink)->record, kind, size)),
           bytes, size);
}

static void put_sites(struct record_sink *sink, const struct sim_rank *rank)
{
    struct site sites[SIM_CALLS];
    char names[256] = "\0/program";
    size_t size = sizeof "\0/program";

    for (int call = 0; call < SIM_CALLS; call++) {
        if (!rank->sites[call])
            continue;
        sites[rank->sites[call] - 1] =
            (struct site){.offset = (uint64_t)call, .function = (uint32_t)size, .object = 1};
        size += (size_t)sprintf(names + size, "%s", NAMES[call]) + 1;
    }
    put(sink, BLOCK_SITES, sites, rank->site_count * sizeof *sites);
    put(sink, BLOCK_NAMES, names, size);
}

static void save_rank(const struct sim *sim, int number, struct record *record)
{
    struct sim_rank *rank = sim->ranks[number]->main;
    struct memory_sink memory = {{put}, record};
    struct record_process process = {.rank = number, .ranks = sim->size, .command = "simulated"};
    const struct point point = {
        .local_ns = EPOCH_NS, .bound_ns = 10 * rank->error_ns, .error_ns = rank->error_ns};

    rank->now_ns = sim->ranks[number]->now_ns;
    rank->run.ended_ns = process.saved_ns = EPOCH_NS + rank->skew_ns + rank->now_ns;
    rank->run.clock = rank->host;
    if (!rank->run.cpu_ns)
        rank->run.cpu_ns = rank->run.main_cpu_ns = rank->now_ns;
    snprintf(process.host, sizeof process.host, "node%d", rank->host);
    put(&memory.sink, BLOCK_PROCESS, &process, sizeof process);
    put(&memory.sink, BLOCK_CLOCK, &point, sizeof point);
    put(&memory.sink, BLOCK_RUN, &rank->run, sizeof rank->run);
    for (struct sim_rank *thread = rank->next_thread; thread; thread = thread->next_thread)
        wtimep_lane_save(thread->used, &memory.sink);
    wtimep_lane_save(rank->used, &memory.sink);
    put_sites(&memory.sink, rank);
    record->process = record->blocks[0].bytes;
}

/* NOLINTNEXTLINE(misc-no-recursion): a registry is only a few entries deep */
static void free_entries(struct registered *_Atomic *entries, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (entries[i]) {
            free_entries(entries[i]->children, 1 << CHILD_BITS);
            free(entries[i]);
        }
}

static void free_rank(struct sim_rank *rank)
{
    free_entries(rank->recorder.counters.roots, 1 << ROOT_BITS);
    for (struct sim_rank *next; rank; rank = next) {
        next = rank->next_thread;
        free_samples(rank->used);
        free(rank);
    }
}

/* Each rank's lane goes as its record is made, so that a large job needs the memory only once. */
void sim_save(struct sim *sim)
{
    sim->records = checked(calloc((size_t)sim->size, sizeof *sim->records));
    for (int i = 0; i < sim->size; i++) {
        save_rank(sim, i, &sim->records[i]);
        if (wtimep_calls_check(&sim->records[i]))
            abort();
        free_rank(sim->ranks[i]->main);
    }
    free(sim->ranks);
}

struct findings sim_findings(struct sim *sim)
{
    struct findings findings;

    sim_collective(sim, SIM_FINALIZE, 0);
    sim_save(sim);
    if (wtimep_analyse(&(struct channel){.size = 1}, sim->records, (size_t)sim->size, true,
                       &findings))
        abort();
    return findings;
}

void sim_free(struct sim *sim, struct findings *findings)
{
    for (int i = 0; i < sim->size; i++)
        wtimep_record_free(&sim->records[i]);
    free(sim->records);
    wtimep_arena_free(findings->arena);
}

/* Which ranks read one and the same OS clock. They have to be on one node and in one time
 * namespace. Their readings are tested too, since a preloaded library can replace a clock. */
#include "private_config.h"

#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "sync.h"

enum { PROOF_ROUNDS = 16 };

/* The CPUs that at least one rank of the node may run on. */
static int count_cpus(const struct wtime_mpi_clock *clock, long *count)
{
#ifdef CPU_COUNT
    union {
        cpu_set_t set;
        int64_t words[sizeof(cpu_set_t) / sizeof(int64_t)];
    } cpus;

    if (sched_getaffinity(0, sizeof cpus.set, &cpus.set) != 0)
        memset(&cpus, 0xff, sizeof cpus);

    const int error = wtimep_mpi_reduce(clock, clock->group, wtimep_mpi.bor, cpus.words,
                                        sizeof cpus / sizeof(int64_t));

    *count = CPU_COUNT(&cpus.set);
    return error;
#else
    (void)clock;
    *count = sysconf(_SC_NPROCESSORS_ONLN);
    return 0;
#endif
}

/* A hash of the random number that Linux draws at boot, or 0 if there is none. */
static int64_t boot_id(void)
{
    FILE *file = fopen("/proc/sys/kernel/random/boot_id", "re");
    char text[40] = "";
    uint64_t hash = 0;

    if (file && fgets(text, sizeof text, file))
        for (const char *c = text; *c; c++)
            hash = hash * 131 + (unsigned char)*c;
    if (file)
        fclose(file);
    return (int64_t)hash;
}

/* Whether all ranks give the same value; false if the reduction failed. Callers use this to skip a
 * needless MPI_Comm_split, which spins and so is slow on ranks that share a CPU. */
static bool is_uniform(const struct wtime_mpi_clock *clock, mpi_handle comm, int64_t value)
{
    int64_t most[2] = {value, ~value};

    return wtimep_mpi_reduce(clock, comm, wtimep_mpi.max, most, 2) == 0 && most[0] == ~most[1];
}

static int time_namespace(void)
{
    struct stat status;

    return stat("/proc/self/ns/time", &status) == 0 ? (int)(status.st_ino & INT_MAX) : 0;
}

/* Replaces `*comm` with its part of this colour. Ranks keep their order. */
static int split(mpi_handle *comm, int colour)
{
    mpi_slot whole = mpi_store(*comm), part;
    const int error = wtimep_mpi.Comm_split(*comm, colour, 0, &part);

    if (error)
        return error;
    *comm = mpi_load(&part);
    return wtimep_mpi.Comm_free(&whole);
}

/* The first rank reads its clock after every rank has entered the previous round, and before any
 * leaves this one. A rank on the same clock finds that reading between its own two. */
static int keeps_order(struct wtime_mpi_clock *clock, bool *in_order)
{
    int64_t before_ns = INT64_MIN;
    int rank = 0, error = wtimep_mpi.Comm_rank(clock->group, &rank);

    *in_order = true;
    for (int round = 0; round < PROOF_ROUNDS && !error; round++) {
        const int64_t entered_ns = wtime_now_reference().ns;
        int64_t firsts_ns = rank == 0 ? entered_ns : INT64_MIN;

        error = wtimep_mpi_reduce(clock, clock->group, wtimep_mpi.max, &firsts_ns, 1);
        if (rank != 0 && (firsts_ns < before_ns || firsts_ns > wtime_now_reference().ns))
            *in_order = false;
        before_ns = entered_ns;
    }
    return error;
}

/* Ranks that fail the test against the first rank are split off, and tested among themselves. */
static int prove_sharing(struct wtime_mpi_clock *clock)
{
    for (;;) {
        bool in_order;
        int error = keeps_order(clock, &in_order);
        int64_t all_in_order = in_order;

        if (!error)
            error = wtimep_mpi_reduce(clock, clock->group, wtimep_mpi.min, &all_in_order, 1);
        if (!error && !all_in_order)
            error = split(&clock->group, in_order);
        if (error || all_in_order)
            return error;
    }
}

/* Sets the group to the ranks of this node. Later steps may split it further. */
static int split_by_node(struct wtime_mpi_clock *clock)
{
    const int64_t boot = boot_id();
    mpi_slot node;

    if (is_uniform(clock, clock->all, boot) && boot != 0)
        return wtimep_mpi_dup(clock, clock->all, &clock->group);

    const int error = wtimep_mpi.Comm_split_type(clock->all, wtimep_mpi.comm_type_shared, 0,
                                                 wtimep_mpi.info_null, &node);

    if (!error)
        clock->group = mpi_load(&node);
    return error;
}

static int group_node(struct wtime_mpi_clock *clock)
{
    long cpus = 0;
    int ranks = 0;
    const int name_space = time_namespace();
    int error = split_by_node(clock);

    if (error)
        return error;
    wtimep_mpi.Comm_size(clock->group, &ranks);
    error = count_cpus(clock, &cpus);
    clock->is_oversubscribed = ranks > cpus;
    if (!is_uniform(clock, clock->group, name_space))
        error = first_error(error, split(&clock->group, name_space));
    return first_error(error, prove_sharing(clock));
}

static int choose_leaders(struct wtime_mpi_clock *clock)
{
    int64_t leader = clock->rank;
    int error = wtimep_mpi_reduce(clock, clock->group, wtimep_mpi.min, &leader, 1);
    int64_t clocks = leader == clock->rank;

    error = first_error(error, wtimep_mpi_reduce(clock, clock->all, wtimep_mpi.sum, &clocks, 1));
    clock->leader = (int)leader;
    clock->clocks = (int)clocks;
    wtimep_mpi.Comm_size(clock->group, &clock->group_size);
    if (clocks == 1)
        return error;

    mpi_slot leaders;
    const int colour = leader == clock->rank ? 0 : wtimep_mpi.undefined;
    const int not_split = wtimep_mpi.Comm_split(clock->all, colour, 0, &leaders);

    if (!not_split)
        clock->leaders = mpi_load(&leaders);
    return first_error(error, not_split);
}

int wtimep_mpi_find_groups(struct wtime_mpi_clock *clock)
{
    const int error = wtimep_mpi_agree(clock, group_node(clock));

    return error ? error : wtimep_mpi_agree(clock, choose_leaders(clock));
}
